#include "pace.h"

#include "store.h"

#ifdef __x86_64__

/* Independent additions fill the core, so they slow down both with its clock and with work on its
 * other hardware thread. Profiles of different releases are compared, so the loop must never
 * change, nor depend on the compiler. */
static int64_t time_loop(void) {
  enum { ROUNDS = 2000 };
  int64_t start = clock_ns(CLOCK_MONOTONIC);
  uint64_t left = ROUNDS;
  __asm__ volatile(".p2align 6\n 1: add %0, %%rax\n xor %0, %%rdx\n add %0, %%rsi\n xor %0, %%rdi\n"
                   "add %0, %%r8\n xor %0, %%r9\n dec %0\n jnz 1b"
                   : "+c"(left)
                   :
                   : "rax", "rdx", "rsi", "rdi", "r8", "r9", "cc");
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
