#include "write/rounding.h"

#include "base/errors.h"

bool metric_has_fractions(const Metric *metric) {
  for (Id trace = 0; trace < metric->values->len; trace++) {
    double weight = metric_value(metric, trace).weight;
    if (weight != floor(weight))
      return true;
  }
  return false;
}

bool check_weights_fit(const Metric *metric, const char *format, GError **error) {
  double weight = 0, samples = 0;
  for (Id trace = 0; trace < metric->values->len; trace++) {
    weight += fabs(metric_value(metric, trace).weight);
    samples += fabs(metric_value(metric, trace).samples);
  }
  if (MAX(weight, samples) < 0x1p63)
    return true;
  return fail(error,
              "the total of %s is too large for the 64-bit numbers of %s; export it as folded",
              metric->name, format);
}
