/* Work that libbmon does for the program's call, outside its handler: it may wait, and may use the
 * stack walker and the store. */
#ifndef BMON_ERRAND_H
#define BMON_ERRAND_H

#include "sigsafe/state.h"

/* Between these two, the thread's samples become the loss `cause`, or that of an outer errand. The
 * thread may be NULL. */
static inline const char *errand_begin(Thread *thread, const char *cause) {
  const char *outer = thread ? thread->errand : NULL;
  if (thread && !outer)
    thread->errand = cause;
  atomic_signal_fence(memory_order_seq_cst);
  return outer;
}

static inline void errand_end(Thread *thread, const char *outer) {
  atomic_signal_fence(memory_order_seq_cst);
  if (thread)
    thread->errand = outer;
}

/* Returns false to be tried again, as when another thread has a lock. With `is_last_try` it must
 * make do. `thread` may be a stand-in for one that libbmon does not know. */
typedef bool Errand(Thread *thread, void *data, bool is_last_try);

/* Runs it with the profile open and all signals blocked, on libbmon's own stack, as the program's
 * may be nearly used up. It keeps errno. Does nothing if the process is not being sampled. Call it
 * between errand_begin and errand_end. */
void errand_run(Errand *errand, void *data);

void errands_forget_after_fork(void);

#endif
