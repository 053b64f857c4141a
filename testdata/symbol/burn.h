#include <time.h>

static inline double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Spins, in this header, for that much CPU time. The CPU clock is read seldom, because reading it
 * lets the scheduler switch threads between ticks. */
static inline __attribute__((always_inline)) void burn(double seconds) {
  double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
  for (double left; (left = end - seconds_on(CLOCK_THREAD_CPUTIME_ID)) > 0;)
    for (double look = seconds_on(CLOCK_MONOTONIC) + left; seconds_on(CLOCK_MONOTONIC) < look;)
      for (volatile int i = 0; i < 100000; i++)
        continue;
}
