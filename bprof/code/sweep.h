/* Decodes a whole function, from its first byte to its last. */
#ifndef BPROF_CODE_SWEEP_H
#define BPROF_CODE_SWEEP_H

#include "code/decoder.h"

typedef struct {
  const uint8_t *bytes;
  uint64_t start, end; /* the addresses of the first byte, and of the one past the last */
} CodeRange;

/* Returns an array of Instruction that covers the range. After bytes that cannot be decoded, x86
 * does not tell where the next instruction starts. One unknown instruction then stands for all up
 * to the next known start: a jump's target, or one of the addresses in `starts`. */
GArray *sweep_code(Decoder *decoder, const CodeRange *range, const GArray *starts);

#endif
