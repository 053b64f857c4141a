/* Code with pointer authentication marks in its unwind data where the return address is signed.
 * libunwind before 1.7 refuses that mark. We strip every return address anyway, so we let it read
 * each mark as an instruction that does nothing. */
#ifndef BMON_SIGSAFE_SIGNED_RETURNS_H
#define BMON_SIGSAFE_SIGNED_RETURNS_H

#include <stdint.h>

/* The call frame instructions of one function. `at` is the start of one of them. */
typedef struct {
  const uint8_t *start, *at, *end;
} FrameInstructions;

/* Blanks the marks in `word`, which is a copy of the eight bytes at `address`. */
void hide_signing_marks(FrameInstructions *instructions, const uint8_t *address, uint8_t *word);

#endif
