/* The aarch64 side of decoder.h, over Capstone. */
#ifndef BPROF_CODE_AARCH64_H
#define BPROF_CODE_AARCH64_H

#include "model/instruction.h"

#include <glib.h>

typedef struct Aarch64Decoder Aarch64Decoder;

/* NULL where bprof was built without Capstone. */
Aarch64Decoder *aarch64_decoder_new(void);
void aarch64_decoder_free(Aarch64Decoder *decoder);

/* Fills in an instruction that has its address. */
bool aarch64_decode(Aarch64Decoder *decoder, const uint8_t *bytes, size_t size,
                    Instruction *instruction, GString *text);

#endif
