#include "model/metric.h"

#include "base/intern.h"
#include "bmon_format.h"

/* Past this many entries, losses are kept by cause alone: a build may run thousands of programs. */
enum { MAX_DETAILED_LOSSES = 64 };

Metric *metric_new(const char *name, const char *unit) {
  Metric metric = {.name = name,
                   .unit = unit,
                   .counts_blocks =
                       !g_strcmp0(name, BMON_ALLOC_OBJECTS) || !g_strcmp0(name, BMON_INUSE_OBJECTS),
                   .values = g_array_new(FALSE, TRUE, sizeof(Value)),
                   .events = g_array_new(FALSE, FALSE, sizeof(Event)),
                   .losses = g_array_new(FALSE, FALSE, sizeof(Loss)),
                   .runs = g_array_new(FALSE, FALSE, sizeof(RunTotal)),
                   .base_runs = g_array_new(FALSE, FALSE, sizeof(RunTotal))};
  return g_memdup2(&metric, sizeof metric);
}

void metric_free(Metric *metric) {
  g_array_unref(metric->values);
  g_array_unref(metric->events);
  g_array_unref(metric->losses);
  g_array_unref(metric->runs);
  g_array_unref(metric->base_runs);
  g_free(metric);
}

/* How many samples of one weight would give the sum of the two as large an error. */
static double equal_samples(Value a, Value b) {
  if (!a.samples || !b.samples || a.weight * b.weight <= 0 ||
      a.weight * b.samples == b.weight * a.samples)
    return a.samples + b.samples;
  double weight = a.weight + b.weight;
  return weight * weight / (a.weight * a.weight / a.samples + b.weight * b.weight / b.samples);
}

void metric_add_to_sum(Metric *metric, Id trace, Value value) {
  if (trace >= metric->values->len)
    g_array_set_size(metric->values, trace + 1);
  Value *sum = &g_array_index(metric->values, Value, trace);
  sum->samples = metric->counts_blocks ? equal_samples(*sum, value) : sum->samples + value.samples;
  sum->weight += value.weight;
}

static bool add_to_equal_loss(GArray *losses, const Loss *loss) {
  for (guint i = 0; i < losses->len; i++) {
    Loss *known = &g_array_index(losses, Loss, i);
    if (known->cause == loss->cause && known->detail == loss->detail) {
      known->weight += loss->weight;
      return true;
    }
  }
  return false;
}

void metric_explain_loss(Metric *metric, const Loss *loss) {
  Loss copy = {intern(loss->cause), intern(loss->detail), loss->weight};
  if (copy.weight <= 0 || add_to_equal_loss(metric->losses, &copy))
    return;
  if (metric->losses->len >= MAX_DETAILED_LOSSES)
    copy.detail = NULL;
  /* No recorder has this many causes. What is left out counts as unknown. */
  if (!add_to_equal_loss(metric->losses, &copy) && metric->losses->len < 2 * MAX_DETAILED_LOSSES)
    g_array_append_val(metric->losses, copy);
}

/* The parts of a run mostly come together, so only the latest runs are searched. Sums of sums would
 * multiply the runs without end, so too many become one, which can only widen their spread. */
void add_to_run(GArray *runs, RunTotal part) {
  enum { SEARCHED_RUNS = 1000 };
  for (guint i = runs->len; part.run_id && i-- > 0 && runs->len - i <= SEARCHED_RUNS;) {
    RunTotal *run = &g_array_index(runs, RunTotal, i);
    if (run->run_id == part.run_id) {
      run->weight += part.weight;
      run->pace.probes += part.pace.probes;
      run->pace.rate_sum += part.pace.rate_sum;
      return;
    }
  }
  if (runs->len == MOST_RUNS) {
    for (guint i = 0; i < runs->len; i++)
      part.weight += g_array_index(runs, RunTotal, i).weight;
    part.is_many = true;
    g_array_set_size(runs, 0);
  }
  g_array_append_val(runs, part);
}
