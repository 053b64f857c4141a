/* The kernel's counters that sample the target. A thread needs one for each CPU and source, and the
 * threads and processes that it starts inherit them. They end with their descriptors, so nothing
 * stays if we are killed. */
#ifndef BPROF_RECORD_OUTSIDE_COUNTERS_H
#define BPROF_RECORD_OUTSIDE_COUNTERS_H

#include "record/outside/rings.h"

/* Tries the plan on our own process, and notes in it what the kernel allows. */
bool counters_probe(Plan *plan, GError **error);

typedef struct Counters Counters;

/* The plan and the rings must outlive the result. */
Counters *counters_new(const Plan *plan, const Rings *rings);
void counters_free(Counters *counters);

/* Sampling starts at once, or else at the thread's exec. Returns 0, or the errno of the failure. */
int counters_add_thread(Counters *counters, pid_t tid, bool awaits_exec);

/* To switch between a thread and one that has inherited all its counters, the kernel swaps their
 * sets. A brief child would so take the period that its parent has begun, and end with it. This
 * gives the thread a counter that nobody inherits. Returns its descriptor, or -1. */
int counters_keep_apart(pid_t tid);

/* How many descriptors each thread takes. */
size_t counters_per_thread(const Counters *counters);

Source counters_source(const Counters *counters, uint64_t id);

typedef struct {
  uint64_t counts[SOURCE_COUNT]; /* the clock's is in nanoseconds, and includes the kernel's time */
  uint64_t lost_records;         /* 0 without plan->has_lost_count */
} CounterTotals;

/* Over all threads, ended ones too. */
CounterTotals counters_read(const Counters *counters);

#endif
