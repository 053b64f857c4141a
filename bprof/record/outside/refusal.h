/* The cause and the remedy for each way in which the kernel declines. All of these return false. */
#ifndef BPROF_RECORD_OUTSIDE_REFUSAL_H
#define BPROF_RECORD_OUTSIDE_REFUSAL_H

#include "record/outside/plan.h"

/* perf_event_open failed with this errno even for our own process. `event` is NULL for the clock.
 */
bool refuse_events(const EventType *event, int cause, GError **error);

/* It failed for the target, for which `descriptors` would be needed in all. */
bool refuse_target(pid_t pid, size_t descriptors, int cause, GError **error);

/* Not even the smallest rings could be mapped. */
bool refuse_rings(size_t bytes, int cause, GError **error);

#endif
