/* What a set of samples adds up to, and how far that can be trusted. */
#ifndef BPROF_ANALYZE_TALLY_H
#define BPROF_ANALYZE_TALLY_H

#include "model/profile.h"

typedef struct {
  double weight;      /* with a base, the signed difference from it */
  double samples;     /* taken, the base's left out */
  double base_weight; /* the base's own weight, not negated */
  double base_samples;
  double squares; /* of each sample's weight, on both sides; those of one trace weigh the same */
} Tally;

/* One trace's part in the shown metric. */
Tally tally_of_trace(const Profile *profile, Id trace);

static inline void tally_add(Tally *sum, const Tally *part) {
  sum->weight += part->weight;
  sum->samples += part->samples;
  sum->base_weight += part->base_weight;
  sum->base_samples += part->base_samples;
  sum->squares += part->squares;
}

static inline bool tally_is_empty(const Tally *tally) {
  return !tally->weight && !tally->samples && !tally->base_weight && !tally->base_samples;
}

/* Sorts the larger absolute weight first. */
int tally_compare(const Tally *a, const Tally *b);

/* 95% of a normal distribution lies within this many standard deviations. */
#define Z_95 1.959964

typedef struct {
  double low, high;
} Interval;

/* The 95% Wilson score interval of a share, from 0 to 1, that was seen in so many samples. */
Interval share_interval(double share, double samples);

/* The 95% sampling error of a difference from the base, as a weight; NAN without sample counts.
 * `total` tells what a sample weighs on a side where `tally` has none. */
double difference_error(const Tally *tally, const Tally *total);

/* Whether a difference from the base is beyond its sampling error. */
bool difference_is_significant(const Tally *tally, const Tally *total);

#endif
