/* A counter that may not sample the kernel does not even count the page faults taken there, as when
 * read() fills fresh memory. The kernel's own account of a process does, and so reveals them. */
#ifndef BPROF_RECORD_OUTSIDE_FAULTS_H
#define BPROF_RECORD_OUTSIDE_FAULTS_H

#include "record/outside/plan.h"
#include "record/target.h"

/* The faults of the plan's kind so far: an attached process's own, or else those of all commands
 * that we have waited for. 0 once that process is gone, and if the plan's counters miss none. */
uint64_t faults_so_far(const Plan *plan, const Target *target);

#endif
