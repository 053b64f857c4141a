/* Four functions take turns, in step with the wall clock: once round takes exactly a millisecond.
 */
#include "common.h"

static inline __attribute__((always_inline)) int quarter_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int)(now.tv_nsec % 1000000 / 250000);
}

#define QUARTER(n)                                                                                 \
  static NOINLINE void quarter_##n(void) {                                                         \
    while (quarter_now() == (n)) {                                                                 \
    }                                                                                              \
  }
QUARTER(0)
QUARTER(1)
QUARTER(2)
QUARTER(3)

int main(int argc, char **argv) {
  UNTIL_CPU_MS(duration_ms(argc, argv)) {
    quarter_0();
    quarter_1();
    quarter_2();
    quarter_3();
  }
}
