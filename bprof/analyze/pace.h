/* Tells the part of a change in CPU time that is the machine's from the part that is the program's.
 */
#ifndef BPROF_ANALYZE_PACE_H
#define BPROF_ANALYZE_PACE_H

#include "model/metric.h"

typedef struct {
  double slowdown; /* the time of the probing loop, as a multiple of that in the base's runs */
  double factor;   /* what that makes of the program's time */
  double error;    /* the standard error of the logarithm of the runs' ratio over `factor` */
  unsigned freedom;
} PaceEffect;

/* Takes two arrays of RunTotal. False unless all have a pace, and there are enough of them. */
bool find_pace_effect(const GArray *runs, const GArray *base_runs, PaceEffect *effect);

#endif
