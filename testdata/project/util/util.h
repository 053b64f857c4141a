#include <time.h>

/* Uses this much CPU time, on the line that names it. */
#define WORK(ms)                                                                                   \
  for (clock_t end = clock() + (clock_t)((ms)*1000); clock() < end;)                               \
    for (volatile int i = 0; i < 100000; i++) {                                                    \
    }

void locked(double ms);
