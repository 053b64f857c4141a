/* Spinning that is measured by the thread's own CPU clock, so that load does not change it. */
#include <time.h>

static inline double seconds_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* A macro, so that the time is on the line that uses it. */
#define SPIN(seconds)                                                                              \
  for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + (seconds);                               \
       seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)                                                 \
    for (volatile int i = 0; i < 200000; i++) {                                                    \
    }
