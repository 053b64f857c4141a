/* usage: paced MS. Spends the two halves of every millisecond of the wall clock in two functions.
 */
#include "common.h"

static NOINLINE void early(double until) {
  while (clock_ms(CLOCK_MONOTONIC) < until) {
  }
}

static NOINLINE void late(double until) {
  while (until > clock_ms(CLOCK_MONOTONIC))
    __asm__ volatile("nop");
}

int main(int argc, char **argv) {
  double next = clock_ms(CLOCK_MONOTONIC);
  while (thread_ms() < duration_ms(argc, argv))
    for (int i = 0; i < 20; i++) {
      early(next + 0.5);
      late(++next);
    }
}
