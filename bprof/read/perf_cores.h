/* On a processor with two kinds of core, perf gives an event for each: "cpu_atom/cycles/" and
 * "cpu_core/cycles/". Either alone is only a part of the run. */
#ifndef BPROF_READ_PERF_CORES_H
#define BPROF_READ_PERF_CORES_H

#include "model/profile.h"

/* Adds the sum of each such set, as "cycles". It is shown in place of its parts. */
void add_sums_over_cores(Profile *profile);

#endif
