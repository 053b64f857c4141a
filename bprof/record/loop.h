/* The one place where a recording waits: for signals, for the recorders' descriptors, and for their
 * next turn. */
#ifndef BPROF_RECORD_LOOP_H
#define BPROF_RECORD_LOOP_H

#include "record/recorder.h"

#include <signal.h>

typedef struct Loop Loop;

/* The signals must be blocked. `recorders` and `signals` must outlive the loop. */
Loop *loop_new(const GPtrArray *recorders, const sigset_t *signals);
void loop_free(Loop *loop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loop, loop_free)

/* Attends to the recorders until a signal comes, which it takes into `info`, or until the deadline
 * by now_ns(). False at the deadline. */
bool loop_wait(Loop *loop, int64_t deadline_ns, siginfo_t *info);

#endif
