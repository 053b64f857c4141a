/* One thing that a profile measures: its sum for each trace, when it arose, and what was missed. */
#ifndef BPROF_MODEL_METRIC_H
#define BPROF_MODEL_METRIC_H

#include "model/process.h"

#include <glib.h>

#define METRIC_CPU "cpu"
#define METRIC_WALL "wall" /* CPU time plus waiting time */
#define UNIT_NANOSECONDS "nanoseconds"
#define UNIT_COUNT "count"

typedef struct {
  double weight;  /* in the metric's unit; whole numbers are exact up to 2^53 */
  double samples; /* how many samples were taken; 0 where the profile does not say */
} Value;

/* From a moment up to, but not including, a later one. */
typedef struct {
  int64_t from_ns, to_ns;
} Stretch;

/* The part of a trace's value that arose in one stretch of time: one sample, a wait, or several
 * samples where a recorder has coarsened its times. */
typedef struct {
  Id trace;
  /* They may be equal. Readers give them on the axis of their process's start_ns, or with no
   * process from the first sample. select_stretch then counts them from the start of their run. */
  int64_t from_ns, to_ns;
  Value value;
} Event;

/* Why some of a metric's weight has no samples. */
typedef struct {
  const char *cause;  /* from bmon_losses.h */
  const char *detail; /* such as a program's name; or NULL */
  double weight;
} Loss;

/* The whole weight of one run, whatever is filtered out later. */
typedef struct {
  uint64_t run_id; /* 0 for a run that is no other */
  double weight;
  Pace pace;    /* only for CPU time, and where it was measured */
  bool is_many; /* it stands for more runs than are kept apart */
} RunTotal;

typedef struct {
  const char *name;
  const char *unit;
  uint64_t period;  /* one sample's usual weight; of several inputs, their gcd; 0 is unknown */
  double unsampled; /* weight that is known to exist, and that no sample covers */
  double left_out;  /* sampled weight that filters have dropped */
  GArray *values;   /* Value by trace id; read it with metric_value */
  GArray *events;   /* Event, in no order. If metric_has_times, a trace's add up to its value. */
  guint coarsened_count;   /* how many events were left when they were last joined */
  bool is_part_of_another; /* as one kind of core's cycles are of all cycles */
  bool counts_blocks;      /* of the heap, where one sample may weigh thousands of times another */
  bool has_untimed;        /* some value came without an event */
  GArray *losses; /* Loss, each cause and detail once; they need not explain all of `unsampled` */
  GArray *runs, *base_runs; /* RunTotal */
  double base_unsampled;
} Metric;

/* Empty, for profile_add_metric. The strings must be interned. */
Metric *metric_new(const char *name, const char *unit);
void metric_free(Metric *metric);

/* Adds to a trace's sum alone. Others than model/ use profile_add_value or profile_add_event. */
void metric_add_to_sum(Metric *metric, Id trace, Value value);

/* Gives the cause of weight that is in `unsampled`, or will be. It adds nothing to that. */
void metric_explain_loss(Metric *metric, const Loss *loss);

enum { MOST_RUNS = 2000 };

/* Adds to the run with that id, or else as a new one. */
void add_to_run(GArray *runs, RunTotal part);

static inline Value metric_value(const Metric *metric, Id trace) {
  return trace < metric->values->len ? g_array_index(metric->values, Value, trace) : (Value){0};
}

static inline bool metric_is_time(const Metric *metric) {
  return g_str_equal(metric->unit, UNIT_NANOSECONDS);
}

/* Whether it is the CPU or wall time of a recording. */
static inline bool metric_holds_cpu_time(const Metric *metric) {
  return metric_is_time(metric) &&
         (g_str_equal(metric->name, METRIC_CPU) || g_str_equal(metric->name, METRIC_WALL));
}

static inline bool metric_has_times(const Metric *metric) {
  return metric->events->len > 0 && !metric->has_untimed;
}

#endif
