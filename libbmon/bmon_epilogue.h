/* Reads the end of an x86-64 function that has no unwind data, for the unwinders of libbmon and
 * bprof. The compiler's start files are such code, and call a library's destructors at dlclose. */
#ifndef BMON_EPILOGUE_H
#define BMON_EPILOGUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  int32_t size;          /* of the stack below the return address */
  int32_t frame_pointer; /* where in it the caller's is kept; or -1 if that is unchanged */
} Epilogue;

enum { EPILOGUE_MOST_BYTES = 24 };

/* False unless the code runs straight to a return, by instructions whose effect on the stack is
 * sure. It must free some stack too: behind a call that never returns, another function begins.
 * Signal-safe. */
static inline bool read_epilogue(const uint8_t *code, size_t length, Epilogue *epilogue) {
  *epilogue = (Epilogue){.frame_pointer = -1};
  for (size_t at = 0; at < length && at < EPILOGUE_MOST_BYTES;) {
    const uint8_t *next = code + at;
    bool has_operand = at + 4 <= length;
    if (next[0] == 0xc3) /* ret */
      return epilogue->size > 0;
    if (next[0] == 0x5d) { /* pop %rbp */
      epilogue->frame_pointer = epilogue->size;
      epilogue->size += 8;
      at += 1;
    } else if (has_operand && next[0] == 0x48 && next[1] == 0x83 && next[2] == 0xc4 &&
               next[3] <= INT8_MAX) { /* add $N,%rsp */
      epilogue->size += next[3];
      at += 4;
    } else if (next[0] == 0xe8) { /* call */
      at += 5;
    } else if (has_operand && next[0] == 0xc6 && next[1] == 0x05) { /* movb $N,variable(%rip) */
      at += 7;
    } else {
      return false;
    }
  }
  return false;
}

#endif
