#include <time.h>

static inline double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Spins, in this header, for that much CPU time. */
static inline __attribute__((always_inline)) void burn(double seconds) {
  double end = cpu_seconds() + seconds;
  while (cpu_seconds() < end)
    for (volatile int i = 0; i < 100000; i++)
      continue;
}
