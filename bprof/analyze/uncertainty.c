#include "analyze/uncertainty.h"

#include <math.h>

/* The total is uncertain too, and an error in the rest of it moves a share as well. */
Interval interval_of_share(const Totals *totals, const Tally *tally) {
  const Tally *total = &totals->total;
  double share = totals->scale > 0 ? tally->weight / totals->scale : 0;
  if (!totals->noise.heap_period || totals->scale <= 0)
    return share_interval(share, total->samples);
  Tally rest = {.weight = total->weight - tally->weight,
                .samples = MAX(total->samples - tally->samples, 0),
                .squares = MAX(total->squares - tally->squares, 0)};
  Interval own = heap_interval(&totals->noise, tally),
           others = heap_interval(&totals->noise, &rest);
  return (Interval){
      MAX(share -
              hypot(tally->weight - own.low, share * (others.high - rest.weight)) / totals->scale,
          0),
      MIN(share +
              hypot(own.high - tally->weight, share * (rest.weight - others.low)) / totals->scale,
          1)};
}

static double sampling_error(const Totals *totals, const Tally *tally) {
  const Noise *noise = &totals->noise;
  if (is_exact(noise))
    return 0;
  return noise->heap_period && totals->total.squares > 0 ? Z_95 * sqrt(heap_variance(noise, tally))
                                                         : difference_error(tally, &totals->total);
}

/* Only each run's total is kept, so a line is taken to vary as much as the whole does. */
double change_error(const Totals *totals, const Tally *tally) {
  const Noise *noise = &totals->noise;
  double sampling = sampling_error(totals, tally);
  if (noise->freedom == 0)
    return sampling;
  double between = two_sided_t(noise->freedom) * noise->spread *
                   hypot((tally->weight + tally->base_weight) / sqrt(noise->runs),
                         tally->base_weight / sqrt(noise->base_runs));
  return isnan(sampling) ? between : hypot(sampling, between);
}

bool change_is_significant(const Totals *totals, const Tally *tally) {
  return fabs(tally->weight) > change_error(totals, tally);
}
