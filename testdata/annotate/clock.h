#include <time.h>

static inline double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

/* The calling thread's CPU time in seconds: the truth that a profile is held to. */
static inline double cpu_seconds(void) {
  return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

/* Reads the CPU clock seldom, because that lets the scheduler switch threads between ticks. */
static inline int cpu_time_is_below(double seconds) {
  static double next_look;
  double now = seconds_on(CLOCK_MONOTONIC);
  if (now >= next_look)
    next_look = now + seconds - cpu_seconds();
  return now < next_look;
}
