/* A thread that waits for a CPU shows no stack to /proc. But it was preempted at a random point of
 * its work, so that time is shared among the stacks that were sampled in the same moments. */
#ifndef BPROF_RECORD_WALL_PREEMPTION_H
#define BPROF_RECORD_WALL_PREEMPTION_H

#include "model/profile.h"

typedef struct Preemption Preemption;

/* Only the `sampled_share` of a thread's CPU time has stacks, as where the kernel's has none. The
 * waits of the rest go to no line. */
Preemption *preemption_new(Id thread, double sampled_share);
void preemption_free(Preemption *preemption);

/* Time in the run queue, with no trace. Waits come in the order of time, and do not overlap. */
void preemption_add_wait(Preemption *preemption, const Event *wait);

/* CPU time of the thread, in any order. */
void preemption_add_run(Preemption *preemption, const Event *run);

/* Adds all the waits to the metric, as runnable time: at most two events a wait, and one a run. */
void preemption_share(Preemption *preemption, Profile *profile, Id metric);

#endif
