/* Turns the bins of a gmon.out histogram into samples. */
#ifndef BPROF_READ_GMON_HISTOGRAM_H
#define BPROF_READ_GMON_HISTOGRAM_H

#include "model/profile.h"
#include "read/gmon_code.h"

#define NS_PER_SECOND INT64_C(1000000000)

typedef struct {
  uint32_t index, ticks;
} GmonBin;

typedef struct {
  uint64_t low, high; /* the addresses that it covers; high is above low */
  uint64_t bin_count;
  uint64_t rate;    /* ticks per second, above 0 */
  GArray *hot_bins; /* GmonBin, in order: those with ticks */
} GmonHistogram;

/* Adds to the profile's first metric. */
void gmon_add_histogram(Profile *profile, Id module, const GmonCode *code,
                        const GmonHistogram *histogram);

#endif
