/* Keeps the moment of each sample, within a budget. Past it, the samples of one trace that fall
 * into one stretch of time are joined, and stretches grow as the run does. No sum changes. */
#ifndef BPROF_RECORD_OUTSIDE_SAMPLE_TIMES_H
#define BPROF_RECORD_OUTSIDE_SAMPLE_TIMES_H

#include "model/profile.h"

typedef struct SampleTimes SampleTimes;

/* The metric will have at most `budget` events more than the profile has traces. */
SampleTimes *sample_times_new(Profile *profile, Id metric, guint budget);
void sample_times_free(SampleTimes *times);

/* Adds one sample to the profile. They must come in the order of their times. */
void sample_times_add(SampleTimes *times, Id trace, int64_t time_ns, double weight);

#endif
