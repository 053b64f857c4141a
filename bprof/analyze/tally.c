#include "analyze/tally.h"

#include <math.h>

Tally tally_of_trace(const Profile *profile, Id trace) {
  Value value = metric_value(profile_shown_metric(profile), trace);
  double squares = value.samples > 0 ? value.weight * value.weight / value.samples : 0;
  if (profile_trace(profile, trace)->is_base)
    return (Tally){.weight = value.weight,
                   .base_weight = -value.weight,
                   .base_samples = value.samples,
                   .squares = squares};
  return (Tally){.weight = value.weight, .samples = value.samples, .squares = squares};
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

/* Had nothing changed, each sample would fall on a side by the two rates alone. This keeps a slow
 * rate's want of samples from passing for a change. */
static double pooled_variance(const Tally *tally, const Tally *total) {
  const Tally *now = tally->samples > 0 ? tally : total;
  const Tally *base = tally->base_samples > 0 ? tally : total;
  if (now->samples <= 0 || base->base_samples <= 0)
    return 0;
  return (tally->samples + tally->base_samples) * (now->weight + now->base_weight) / now->samples *
         base->base_weight / base->base_samples;
}

double difference_error(const Tally *tally, const Tally *total) {
  double apart = variance(tally->weight + tally->base_weight, tally->samples) +
                 variance(tally->base_weight, tally->base_samples);
  return isnan(apart) ? NAN : Z_95 * sqrt(fmax(apart, pooled_variance(tally, total)));
}

bool difference_is_significant(const Tally *tally, const Tally *total) {
  return fabs(tally->weight) > difference_error(tally, total);
}
