/* The life of a sampled thread. */
#ifndef BMON_THREAD_H
#define BMON_THREAD_H

#include "sigsafe/state.h"

/* For the one thread that a process has at start or after fork. All signals must be blocked, and
 * `mask` is what will be restored. */
void threads_begin_first(uint64_t *mask);
void threads_forget_after_fork(void);

/* The creator prepares a thread, and the thread itself begins. NULL if it must run unsampled. One
 * that is not created after all is given to thread_pool_return. */
Thread *thread_prepare(void *routine, void *argument, size_t stack_size);
void thread_begin(Thread *thread);

/* For a process that ends: notes the causes of the CPU time that is still in no sample.
 * Signal-safe. */
void threads_explain_rest(void);

#endif
