#include "pace.h"

#include "store.h"

#ifdef __x86_64__

/* The loop takes every slot that the core has for new instructions, so it slows down both with the
 * core's clock and with work on its other hardware thread, about as much as programs do. Profiles
 * of different releases are compared, so it must never change, nor depend on the compiler. */
static int64_t time_loop(void) {
  enum { ROUNDS = 500 };
  int64_t start = clock_ns(CLOCK_MONOTONIC);
  uint64_t left = ROUNDS;
  __asm__ volatile(".p2align 6\n 1: .rept 64\n nop\n .endr\n dec %0\n jnz 1b"
                   : "+c"(left)
                   :
                   : "cc");
  return clock_ns(CLOCK_MONOTONIC) - start;
}

#else

/* We have no machine to measure such a loop on. */
static int64_t time_loop(void) {
  return 0;
}

#endif

/* Rates are summed and not times, so that one interrupted probe hardly counts. */
void pace_probe(Thread *thread) {
  int64_t loop_ns = thread->record ? time_loop() : 0;
  if (loop_ns <= 0)
    return;
  if (!thread->pace) {
    thread->pace = store_reserve(sizeof *thread->pace);
    if (!thread->pace)
      return;
    thread->pace->process = thread->record->process;
    store_publish(thread->pace, BMON_PACE);
  }
  thread->pace->rate_sum += NS_PER_SECOND / loop_ns;
  thread->pace->probes++;
}
