/* Weights for formats that hold only whole numbers. */
#ifndef BPROF_WRITE_ROUNDING_H
#define BPROF_WRITE_ROUNDING_H

#include "model/profile.h"

#include <math.h>

/* Passes each weight's rounding error on to the next, so that the total stays within a half. */
static inline double round_with_carry(double weight, double *carry) {
  double whole = floor(weight), rest = weight - whole;
  if (rest == 0)
    return whole;
  double step = rest + *carry >= 0.5;
  *carry += rest - step;
  return whole + step;
}

bool metric_has_fractions(const Metric *metric);

/* Fails if the weights add up to more than 63 bits hold. `format` is for the message. */
bool check_weights_fit(const Metric *metric, const char *format, GError **error);

#endif
