#include "read/run_totals.h"

static void find_totals(const Profile *profile, Metric *metric) {
  guint count = profile->processes->len;
  g_autofree double *weights = g_new0(double, count + 1); /* by process, then for none */
  for (Id id = 0; id < metric->values->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    Id process = trace->thread == NO_ID ? NO_ID : profile_thread(profile, trace->thread)->process;
    weights[MIN(process, count)] += trace->is_base ? 0 : metric_value(metric, id).weight;
  }
  for (Id id = 0; id < count; id++) {
    const Process *process = profile_process(profile, id);
    RunTotal part = {.run_id = process->run_id, .weight = weights[id]};
    if (metric_holds_cpu_time(metric))
      part.weight += process_unsampled_ns(process);
    if (g_str_equal(metric->name, METRIC_CPU))
      part.pace = process->pace;
    add_to_run(metric->runs, part);
  }
  if (count == 0)
    add_to_run(metric->runs, (RunTotal){.weight = weights[count] + metric->unsampled});
}

void find_run_totals(Profile *profile) {
  for (Id id = 0; id < profile->metrics->len; id++)
    if (profile_metric(profile, id)->runs->len == 0)
      find_totals(profile, profile_metric(profile, id));
}
