/* Undoes what our handler does to a wait.
 *
 * A signal that the program ignores can wake a waiting thread. The kernel then restarts the call
 * unseen, unless a handler runs on the way, and ours may: a tick can fall just there. The call
 * would then fail with EINTR. */
#ifndef BMON_SIGSAFE_WAITS_H
#define BMON_SIGSAFE_WAITS_H

#include <stdbool.h>
#include <ucontext.h>

typedef enum {
  WAIT_INTACT,
  WAIT_TO_CONTINUE, /* the kernel keeps its deadline, but only until a handler returns */
  WAIT_TO_REPEAT,   /* it can be made again with the same arguments */
} BrokenWait;

/* `woke_it` says that our signal itself may have woken the thread, which no sample does. */
BrokenWait wait_broken_in(const mcontext_t *context, bool woke_it);

/* Waits out the rest inside our handler, which has only `sample_signal` blocked meanwhile. */
void wait_continue(ucontext_t *context, int sample_signal);

/* Makes the thread enter the call again when our handler returns. */
void wait_repeat(mcontext_t *context);

/* For a context in which a handler of the program's is about to run. Its EINTR is the program's
 * due, so the wait fails even if we meant to repeat it, and no later sample will take it for
 * broken.
 */
void wait_leave_interrupted(mcontext_t *context);

#endif
