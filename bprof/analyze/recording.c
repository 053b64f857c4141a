#include "analyze/recording.h"

#include "bmon_losses.h"

/* Samples were taken in this time too, and then set aside. */
static double overhead_ns(const GArray *losses) {
  double sum = 0;
  for (guint i = 0; i < losses->len; i++) {
    const Loss *loss = &g_array_index(losses, Loss, i);
    if (g_str_equal(loss->cause, LOSS_COUNTING_CALLS) ||
        g_str_equal(loss->cause, LOSS_TRACKING_HEAP))
      sum += loss->weight;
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
  Id cpu = profile_find_metric(profile, METRIC_CPU);
  if (cpu == NO_ID || profile->processes->len == 0)
    return recording;
  /* Some time is known only as a part of the run's, and is no one process's. */
  recording.cpu_ns += MAX(profile_metric(profile, cpu)->unsampled - unsampled_ns, 0);
  double own_ns = recording.cpu_ns - overhead_ns(profile_metric(profile, cpu)->losses);
  if (own_ns > 0)
    recording.achieved_hz = 1e9 * samples / own_ns;
  return recording;
}

bool running_part_of(const Profile *profile, Profile *running) {
  *running = *profile;
  running->metric = profile_find_metric(profile, METRIC_CPU);
  return running->metric != NO_ID && g_str_equal(profile_shown_metric(profile)->name, METRIC_WALL);
}
