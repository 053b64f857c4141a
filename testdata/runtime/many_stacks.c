/* usage: many_stacks MS [DIRECTORY]. Nearly every sample has a stack of its own, so the profile
 * grows fast. */
#include "common.h"

static double ms;

static NOINLINE int branch(unsigned long path, int depth) {
  volatile int result = 0;
  if (depth == 0)
    for (double end = clock_ms(CLOCK_MONOTONIC) + 0.01; clock_ms(CLOCK_MONOTONIC) < end;)
      result = 1;
  else if (path * path >> 40 & 1)
    result = branch(path * 5 + 1, depth - 1) + 1;
  else
    result = branch(path * 13 + 7, depth - 1) * 3;
  return result & 1;
}

static void *work(void *seed) {
  unsigned long path = (unsigned long)seed;
  UNTIL_CPU_MS(ms / 2) {
    branch(path, 400);
    path += 0x9e3779b97f4a7c15UL;
  }
  return NULL;
}

int main(int argc, char **argv) {
  ms = duration_ms(argc, argv);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, work, (void *)12345) == 0);
  work(NULL);
  pthread_join(thread, NULL);
  CHECK(argc < 3 || chdir(argv[2]) == 0);
  puts("done");
  return 3;
}
