/* A thread that waits for a CPU shows no stack to /proc. But it was preempted at a random point of
 * its work, so that time is shared among the stacks that libbmon sampled in the same moments. */
#ifndef BPROF_RECORD_WALL_PREEMPTION_H
#define BPROF_RECORD_WALL_PREEMPTION_H

#include "base/input.h"

typedef struct Preemption Preemption;

/* For the process whose live file is at `path`. */
Preemption *preemption_new(const char *path);
void preemption_free(Preemption *preemption);

/* Moves each thread's preempted time to the stacks that it ran since the last call. `ledgers` maps
 * thread ids to Ledger. */
void preemption_share(Preemption *preemption, GHashTable *ledgers);

/* The file as far as the last call saw it, with that time added as waiting time. NULL on error. */
Input *preemption_extend_file(const Preemption *preemption, GError **error);

#endif
