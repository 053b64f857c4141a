/* The x86 side of decoder.h, over Zydis. Its text is in Intel's syntax. */
#ifndef BPROF_CODE_X86_H
#define BPROF_CODE_X86_H

#include "model/instruction.h"

#include <glib.h>

typedef struct X86Decoder X86Decoder;

X86Decoder *x86_decoder_new(bool is_64_bit);
void x86_decoder_free(X86Decoder *decoder);

/* Fills in an instruction that has its address. */
bool x86_decode(X86Decoder *decoder, const uint8_t *bytes, size_t size, Instruction *instruction,
                GString *text);

#endif
