/* When a metric's values arose: parts of events, and a bound on their number. */
#ifndef BPROF_MODEL_EVENTS_H
#define BPROF_MODEL_EVENTS_H

#include "model/metric.h"

/* Past this many events, a metric's times become coarser. */
enum { EVENT_BUDGET = 1 << 22 };

/* Keeps an event whose value is already in the sums. Others than model/ and the merge use
 * profile_add_event. */
void metric_keep_event(Metric *metric, const Event *event);

/* What falls in a stretch of an event's value, which is taken to be spread evenly. Whole values
 * have whole parts, and the parts in adjoining stretches add up exactly. */
Value event_part_in(const Event *event, Stretch stretch);

/* Joins the events of a trace that start in one bin of time, with the narrowest bins that leave at
 * most `most` events, or else one for each trace. No sum changes, and no stretch is left out. */
void metric_coarsen_events(Metric *metric, guint most);

#endif
