#include "analyze/tally.h"

#include <math.h>

/* 95% of a normal distribution lies within this many standard deviations. */
static const double Z_95 = 1.959964;

Tally tally_of_sample(const Profile *profile, Id sample) {
  Value value = metric_value(profile_shown_metric(profile), sample);
  if (profile_sample(profile, sample)->is_base)
    return (Tally){
        .weight = value.weight, .base_weight = -value.weight, .base_samples = value.samples};
  return (Tally){.weight = value.weight, .samples = value.samples};
}

int tally_compare(const Tally *a, const Tally *b) {
  return (fabs(a->weight) < fabs(b->weight)) - (fabs(a->weight) > fabs(b->weight));
}

Interval share_interval(double share, double samples) {
  if (samples <= 0 || share < 0 || share > 1 + 1e-9)
    return (Interval){0, 1};
  share = MIN(share, 1);
  double spread = Z_95 * Z_95 / samples;
  double centre = (share + spread / 2) / (1 + spread);
  double half = sqrt(spread * share * (1 - share) + spread * spread / 4) / (1 + spread);
  return (Interval){CLAMP(centre - half, 0, share), CLAMP(centre + half, share, 1)};
}

/* A count of samples has a variance of at most itself, and each sample weighs weight / samples. */
static double variance(double weight, double samples) {
  if (weight == 0)
    return 0;
  return samples > 0 ? weight * weight / samples : NAN;
}

double difference_error(const Tally *tally) {
  return Z_95 * sqrt(variance(tally->weight + tally->base_weight, tally->samples) +
                     variance(tally->base_weight, tally->base_samples));
}

bool difference_is_significant(const Tally *tally) {
  return fabs(tally->weight) > difference_error(tally);
}
