/* usage: recursion MS DEPTH */
#include "common.h"

static NOINLINE void bottom(double ms) {
  spin(ms);
}

static NOINLINE int descend(long depth, double ms) {
  volatile int result = 0;
  if (depth > 0)
    result = descend(depth - 1, ms);
  else
    bottom(ms);
  return result;
}

int main(int argc, char **argv) {
  CHECK(argc == 3);
  CHECK(descend(strtol(argv[2], NULL, 10), duration_ms(argc, argv)) == 0);
}
