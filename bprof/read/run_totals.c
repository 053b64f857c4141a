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
    add_to_run(metric->runs,
               (RunTotal){process->run_id,
                          weights[id] +
                              (metric_holds_cpu_time(metric) ? process_unsampled_ns(process) : 0)});
  }
  if (count == 0)
    add_to_run(metric->runs, (RunTotal){0, weights[count] + metric->unsampled});
}

void find_run_totals(Profile *profile) {
  for (Id id = 0; id < profile->metrics->len; id++)
    if (profile_metric(profile, id)->runs->len == 0)
      find_totals(profile, profile_metric(profile, id));
}
