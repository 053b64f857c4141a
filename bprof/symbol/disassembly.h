/* Gives instructions their text, their source lines, and the names of what they call. */
#ifndef BPROF_SYMBOL_DISASSEMBLY_H
#define BPROF_SYMBOL_DISASSEMBLY_H

#include "symbol/destinations.h"

typedef struct Disassembler Disassembler;

/* All arguments must outlive the result. */
Disassembler *disassembler_new(Profile *profile, Id module, Binary *binary, Decoder *decoder,
                               Destinations *destinations, const SymbolOptions *options);
void disassembler_free(Disassembler *disassembler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Disassembler, disassembler_free)

/* Adds a routine to the profile, from the result of sweep_code. */
void disassemble_routine(Disassembler *disassembler, const CodeRange *range,
                         const GArray *instructions);

#endif
