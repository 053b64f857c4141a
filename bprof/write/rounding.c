#include "write/rounding.h"

#include "base/errors.h"

bool metric_has_fractions(const Metric *metric) {
  for (Id sample = 0; sample < metric->values->len; sample++) {
    double weight = metric_value(metric, sample).weight;
    if (weight != floor(weight))
      return true;
  }
  return false;
}

bool check_weights_fit(const Metric *metric, const char *format, GError **error) {
  double weight = 0, samples = 0;
  for (Id sample = 0; sample < metric->values->len; sample++) {
    weight += fabs(metric_value(metric, sample).weight);
    samples += fabs(metric_value(metric, sample).samples);
  }
  if (MAX(weight, samples) < 0x1p63)
    return true;
  return fail(error,
              "the total of %s is too large for the 64-bit numbers of %s; export it as folded",
              metric->name, format);
}
