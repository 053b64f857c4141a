/* The one pass over a profile's machine code, which decodes each sampled function once. It gives
 * each trace its `work` and each call its imported_callee, moves leaves to the instruction that
 * stalled, and adds routines if the options ask for them. */
#ifndef BPROF_SYMBOL_MACHINE_CODE_H
#define BPROF_SYMBOL_MACHINE_CODE_H

#include "symbol/destinations.h"
#include "symbol/sites.h"

typedef struct CodePass CodePass;

/* The traces must not change until the pass is finished. */
CodePass *code_pass_new(Profile *profile, const SymbolOptions *options);

/* `locations` has the Id of each of the module's locations that fits the binary, by address. */
void code_pass_read_module(CodePass *pass, Id module, Binary *binary, Destinations *destinations,
                           const GArray *locations);

/* By location, for those that there were at the start. */
const Site *code_pass_sites(const CodePass *pass);

/* Rewrites the traces, and frees the pass. */
void code_pass_finish(CodePass *pass);

#endif
