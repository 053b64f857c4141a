/* Weights as people read them. */
#ifndef BPROF_ANALYZE_UNITS_H
#define BPROF_ANALYZE_UNITS_H

#include "model/profile.h"

/* Such as "1.58 s", "41.0 ms", "1.28 GiB" or "333". The caller frees them. */
char *format_weight(const Metric *metric, double weight);
char *format_time(double nanoseconds);

#endif
