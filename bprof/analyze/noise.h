/* What makes a metric's figures uncertain: the chance of sampling, and the spread between runs. */
#ifndef BPROF_ANALYZE_NOISE_H
#define BPROF_ANALYZE_NOISE_H

#include "analyze/tally.h"

/* What the errors of one metric follow from, beside its samples. */
typedef struct {
  /* Of the heap: the mean bytes between two samples, with 1 for exact figures. Else 0. */
  double heap_period;
  bool is_in_bytes;
  double peak_bias; /* how many standard errors too high a sampled peak may read */
  /* The standard deviation of a run's total, as a part of that, pooled over both sides. */
  double spread;
  unsigned freedom; /* its degrees of freedom; 0 where no side has two runs */
  unsigned runs, base_runs;
  double base_factor; /* as in the profile */
} Noise;

Noise noise_of(const Profile *profile);

static inline bool is_exact(const Noise *noise) {
  return noise->heap_period == 1;
}

/* Student's t for 95%: between two bounds, or below one. */
double two_sided_t(unsigned freedom);
double one_sided_t(unsigned freedom);

/* Of a sampled weight of the heap, or of its difference from the base. */
double heap_variance(const Noise *noise, const Tally *tally);

/* The 95% interval of a weight of the heap. */
Interval heap_interval(const Noise *noise, const Tally *tally);

#endif
