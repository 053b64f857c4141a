#include "transform/heap_rates.h"

#include "base/notes.h"
#include "bmon_format.h"

#include <math.h>

static void coarsen(Metric *metric, const Metric *bytes, uint64_t period) {
  for (Id id = 0; id < metric->values->len; id++) {
    Value *value = &g_array_index(metric->values, Value, id);
    value->samples = MIN(value->samples, fabs(metric_value(bytes, id).weight) / (double)period);
  }
  metric->period = period;
}

void match_heap_rates(Profile *one, Profile *other) {
  /* Each metric, and the one that has the bytes of its blocks. */
  static const char *const NAMES[][2] = {{BMON_ALLOC_SPACE, BMON_ALLOC_SPACE},
                                         {BMON_ALLOC_OBJECTS, BMON_ALLOC_SPACE},
                                         {BMON_PEAK_SPACE, BMON_PEAK_SPACE},
                                         {BMON_INUSE_SPACE, BMON_INUSE_SPACE},
                                         {BMON_INUSE_OBJECTS, BMON_INUSE_SPACE}};
  for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
    Metric *a = profile_metric_named(one, NAMES[i][0]),
           *b = profile_metric_named(other, NAMES[i][0]);
    if (!a || !b || !a->period || !b->period || a->period == b->period)
      continue;
    Profile *finer = a->period < b->period ? one : other;
    Metric *metric = finer == one ? a : b;
    coarsen(metric, profile_metric_named(finer, NAMES[i][1]) ?: metric, MAX(a->period, b->period));
    if (metric == profile_shown_metric(finer))
      note_info("the profiles differ in --heap, so each counts with the samples and the error of "
                "the coarsest");
  }
}
