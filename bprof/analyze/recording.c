#include "analyze/recording.h"

#include "bmon_losses.h"

static double lost_to(const Metric *metric, const char *cause) {
  double sum = 0;
  for (guint i = 0; i < metric->losses->len; i++) {
    const Loss *loss = &g_array_index(metric->losses, Loss, i);
    sum += g_str_equal(loss->cause, cause) ? loss->weight : 0;
  }
  return sum;
}

Recording recording_of(const Profile *profile) {
  Recording recording = {0};
  double samples = 0, samples_asked = 0, unsampled_ns = 0;
  g_autoptr(GHashTable) runs = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (Id id = 0; id < profile->processes->len; id++) {
    Process *process = profile_process(profile, id);
    g_hash_table_add(runs, &process->run_id);
    recording.cpu_ns += process->cpu_ns;
    recording.paused_ns += process->paused_ns;
    recording.overflow_ns += process->overflow_ns;
    recording.elapsed_ns =
        MAX(recording.elapsed_ns, (double)process->latest_ns - process->start_ns);
    recording.uses_perf_clock |= process->uses_perf_clock;
    recording.perf_was_refused |= process->perf_was_refused;
    recording.has_copied_stacks |= process->is_from_outside;
    samples += process->cpu_samples;
    unsampled_ns += process_unsampled_ns(process);
    if (process->period_ns)
      samples_asked += (double)process->cpu_ns / process->period_ns;
  }
  recording.runs = g_hash_table_size(runs);
  if (recording.cpu_ns > 0)
    recording.asked_hz = 1e9 * samples_asked / recording.cpu_ns;
  const Metric *cpu = profile_metric_named(profile, METRIC_CPU);
  if (!cpu || profile->processes->len == 0)
    return recording;
  /* Some time is known only as a part of the run's, and is no one process's. */
  recording.cpu_ns += MAX(cpu->unsampled - lost_to(cpu, LOSS_THINNED) - unsampled_ns, 0);
  /* Samples were taken in bprof's own time too, and then set aside. */
  double own_ns =
      recording.cpu_ns - lost_to(cpu, LOSS_COUNTING_CALLS) - lost_to(cpu, LOSS_TRACKING_HEAP);
  if (own_ns > 0)
    recording.achieved_hz = 1e9 * samples / own_ns;
  return recording;
}

bool running_part_of(const Profile *profile, Profile *running) {
  *running = *profile;
  running->metric = profile_find_metric(profile, METRIC_CPU);
  return running->metric != NO_ID && g_str_equal(profile_shown_metric(profile)->name, METRIC_WALL);
}
