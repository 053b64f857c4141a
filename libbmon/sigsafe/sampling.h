/* Runs one thread's clocks, feeds its account, and notes the time that gets no sample. Except where
 * it is said otherwise, `thread` is the calling one. */
#ifndef BMON_SIGSAFE_SAMPLING_H
#define BMON_SIGSAFE_SAMPLING_H

#include "state.h"

/* Starts to count from `since`. All signals must be blocked, and `mask` is what will be restored.
 */
void sampling_begin(Thread *thread, Reading since, uint64_t mask);

/* Returns the thread's CPU time. */
int64_t sampling_end(Thread *thread);

/* While a thread really blocks the signal its clocks stand still, or sigwait would return ours.
 * All signals must be blocked to resume. */
void sampling_suspend(Thread *thread);
void sampling_resume(Thread *thread);

/* Whether the program takes our signal for blocked in a thread whose real mask is this. */
static inline bool seems_blocked(const Thread *thread, uint64_t mask) {
  return is_wholesale(mask) && !thread->mask_omits_signal;
}

/* Takes the thread's signal out of a wholesale mask, and remembers whether it was in there. */
static inline uint64_t admit_samples(Thread *thread, uint64_t mask) {
  uint64_t ours = signal_bit(thread->clocks.signal);
  if (is_wholesale(mask))
    thread->mask_omits_signal = !(mask & ours);
  return is_wholesale(mask) ? mask & ~ours : mask;
}

/* Moves the thread to the signal that now carries samples. All signals must be blocked, and `mask`
 * is what will be restored. It is changed to match, and the clocks run unless it blocks that one.
 */
void sampling_follow_signal(Thread *thread, uint64_t *mask);

/* For the handler: what a clock's signal is worth, and then, once the sample is taken, the changes
 * to the clocks that were waiting for it. */
Charge sampling_weigh(Thread *thread, Source source, Spot spot);
void sampling_adjust_clocks(Thread *thread, Source source);

/* For a process that ends. The first explains what is unsampled in any of its threads, and returns
 * that thread's CPU time. The second explains what ended threads have left. */
int64_t sampling_explain_thread(const Thread *thread);
void sampling_explain_ended(void);

void sampling_forget_after_fork(void);

#endif
