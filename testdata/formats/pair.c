/* Two hot lines, the first three times as costly, reached by calls whose counts are known. */
#include <stdlib.h>

#define NOT_INLINED __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

static volatile unsigned long sink;

/* Each loop is one line, so that the line has all of its function's time. */
/* clang-format off */
NOT_INLINED void heavy(long n) {
  for (long i = 0; i < 3 * n; i++) sink = sink * 31 + i; /* heavy loop */
}

INLINED void spin(long n) {
  for (long i = 0; i < n; i++) sink = sink * 31 + i; /* inlined loop */
}
/* clang-format on */

NOT_INLINED void light(long n) {
  spin(n); /* calls spin */
  sink++;
}

NOT_INLINED void descend(int depth, long n) {
  if (depth > 0)
    descend(depth - 1, n); /* recurses */
  else
    light(n); /* calls light */
  sink++;
}

NOT_INLINED _Noreturn void finish(long n) {
  heavy(n);
  exit(EXIT_SUCCESS);
}

/* Its return address is the first byte of the next function. */
NOT_INLINED _Noreturn void leave(long n) {
  finish(n); /* never returns */
}

int main(int argc, char **argv) {
  long n = argc > 1 ? atol(argv[1]) : 1;
  for (int round = 0; round < 9; round++)
    heavy(n); /* calls heavy */
  for (int round = 0; round < 10; round++)
    descend(2, n);
  leave(n);
}
