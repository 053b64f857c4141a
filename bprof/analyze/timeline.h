/* The shown metric over time, in equal bins from the start of the profile's span. */
#ifndef BPROF_ANALYZE_TIMELINE_H
#define BPROF_ANALYZE_TIMELINE_H

#include "analyze/totals.h"

typedef struct {
  int64_t bin_ns; /* a round number */
  guint count;
} Bins;

/* At most `most` of them. */
Bins bins_for(const Profile *profile, guint most);

/* Sums the events into lanes. `lane_of_trace` has NO_ID for a trace that is in none. The result has
 * `bins.count` weights for each lane in turn, and the caller frees it. */
double *weights_over_time(const Profile *profile, Bins bins, const Id *lane_of_trace, guint lanes);

/* The same for the first `count` of these line rows, by their self or own cost. */
double *lines_over_time(const Totals *totals, Bins bins, const GPtrArray *rows, guint count,
                        Measure measure);

/* What a thread's lane is made of. Waiting of an unknown kind counts as blocked. */
typedef enum { PHASE_RUNNING, PHASE_RUNNABLE, PHASE_BLOCKED, PHASE_COUNT } Phase;

/* The same with PHASE_COUNT lanes for each of the first `count` of these ThreadTime entries. */
double *threads_over_time(const Profile *profile, Bins bins, const GArray *threads, guint count);

#endif
