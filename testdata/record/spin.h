/* Spinning that is measured by the thread's own CPU clock, so that load does not change it. */
#include <time.h>

static inline double seconds_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

typedef struct {
  double start, seconds;
  double rounds; /* done so far */
} Spin;

/* How many rounds fill 3 ms and a sixth of the time left. Each reading of the clock lets the
 * scheduler switch threads between kernel ticks, where CPU timers cannot fire, so there are few
 * readings. */
static inline long next_rounds(Spin *spin) {
  double spent = seconds_on(CLOCK_THREAD_CPUTIME_ID) - spin->start;
  if (spent >= spin->seconds)
    return 0;
  double part = 0.003 + (spin->seconds - spent) / 6;
  /* The speed is trusted only as far ahead as it was measured. */
  double rounds = 100000 + spin->rounds * (part < spent ? part / spent : 1);
  spin->rounds += rounds;
  return (long)rounds;
}

/* A macro, so that the time is on the line that uses it. */
#define SPIN(duration)                                                                             \
  for (Spin spin = {seconds_on(CLOCK_THREAD_CPUTIME_ID), duration, 0}; spin.seconds > 0;           \
       spin.seconds = 0)                                                                           \
    for (volatile long left; (left = next_rounds(&spin)) > 0;)                                     \
      while (left > 0) {                                                                           \
        left--;                                                                                    \
      }
