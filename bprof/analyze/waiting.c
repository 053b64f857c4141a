#include "analyze/waiting.h"

#include <math.h>

/* A thread that is active for less than this part of its life only waits. */
#define IDLE_SHARE 0.005

/* A sample that falls into the moment of a thread's start or waking weighs a whole tick. So many
 * are taken for chance, up to this part of its life. */
#define CHANCE_SAMPLES 2
#define CHANCE_SHARE 0.05

/* Runnable time past this part of running time is a lack of CPUs, and not just slow wake-ups. */
#define SHORTAGE_SHARE 0.2
#define SHORTAGE_FLOOR_NS 50e6

typedef struct {
  Id part;
  const char *system_call;
  double weight;
} BlockedPart;

static int by_part_and_call(const void *left, const void *right) {
  const BlockedPart *a = left, *b = right;
  if (a->part != b->part)
    return a->part < b->part ? -1 : 1;
  return strcmp(a->system_call, b->system_call);
}

static void name_system_calls(Split *splits, guint count, GArray *blocked) {
  g_array_sort(blocked, by_part_and_call);
  g_autofree double *heaviest = g_new0(double, count);
  double sum = 0;
  for (guint i = 0; i < blocked->len; i++) {
    const BlockedPart *entry = &g_array_index(blocked, BlockedPart, i);
    sum = entry->weight + (i > 0 && by_part_and_call(entry - 1, entry) == 0 ? sum : 0);
    if (sum > heaviest[entry->part]) {
      heaviest[entry->part] = sum;
      splits[entry->part].system_call = entry->system_call;
    }
  }
}

/* `part_of_trace` may be NULL, for one part that has them all. */
static Split *split_into(const Profile *profile, const Id *part_of_trace, guint count) {
  Split *splits = g_new0(Split, count);
  g_autoptr(GArray) blocked = g_array_new(FALSE, FALSE, sizeof(BlockedPart));
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    Tally tally = tally_of_trace(profile, id);
    double weight = tally.weight;
    Id part = part_of_trace ? part_of_trace[id] : 0;
    if (part == NO_ID)
      continue;
    splits[part].total += weight;
    splits[part].running += activity_is_waiting(trace->activity) ? 0 : weight;
    splits[part].running_samples += activity_is_waiting(trace->activity) ? 0 : tally.samples;
    splits[part].runnable += trace->activity == ACTIVITY_RUNNABLE ? weight : 0;
    splits[part].unexplained += trace->activity == ACTIVITY_WAITING ? weight : 0;
    splits[part].blocked += trace->activity == ACTIVITY_BLOCKED ? weight : 0;
    if (trace->activity == ACTIVITY_BLOCKED && trace->system_call)
      g_array_append_vals(blocked, &(BlockedPart){part, trace->system_call, fabs(weight)}, 1);
  }
  name_system_calls(splits, count, blocked);
  return splits;
}

bool waiting_is_split(const Profile *profile) {
  bool is_split = false;
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    if (tally_of_trace(profile, id).weight == 0 || !activity_is_waiting(trace->activity))
      continue;
    if (trace->activity != ACTIVITY_WAITING)
      is_split = true;
    else if (trace_has_stack(profile, trace))
      return false;
  }
  return is_split;
}

Split split_of_profile(const Profile *profile) {
  g_autofree Split *whole = split_into(profile, NULL, 1);
  return *whole;
}

Split *split_by_line(const Totals *totals, Measure measure) {
  const Profile *profile = totals->profile;
  g_autofree Id *rows = g_new(Id, profile->traces->len);
  for (Id id = 0; id < profile->traces->len; id++)
    rows[id] = line_row_of_trace(totals, id, measure);
  return split_into(profile, rows, totals->lines->len);
}

Split *split_by_thread(const Profile *profile) {
  g_autofree Id *threads = g_new(Id, profile->traces->len);
  for (Id id = 0; id < profile->traces->len; id++)
    threads[id] = MIN(profile_trace(profile, id)->thread, profile->threads->len);
  return split_into(profile, threads, profile->threads->len + 1);
}

static int busier_first(const void *left, const void *right) {
  const Split *a = &((const ThreadTime *)left)->split, *b = &((const ThreadTime *)right)->split;
  if (a->running != b->running)
    return fabs(a->running) > fabs(b->running) ? -1 : 1;
  return (fabs(a->total) < fabs(b->total)) - (fabs(a->total) > fabs(b->total));
}

GArray *busiest_threads(const Profile *profile) {
  g_autofree Split *splits = split_by_thread(profile);
  GArray *threads = g_array_new(FALSE, FALSE, sizeof(ThreadTime));
  for (Id id = 0; id <= profile->threads->len; id++) {
    ThreadTime entry = {id < profile->threads->len ? id : NO_ID, splits[id]};
    if (entry.split.total != 0)
      g_array_append_val(threads, entry);
  }
  g_array_sort(threads, busier_first);
  return threads;
}

bool did_nothing_but_wait(const Split *thread) {
  bool may_be_chance = thread->running_samples > 0 && thread->running_samples <= CHANCE_SAMPLES;
  return thread->blocked > 0 && thread->blocked > thread->runnable &&
         thread->running < (may_be_chance ? CHANCE_SHARE : IDLE_SHARE) * thread->total;
}

/* The sums alone, without those of some threads. */
static Metric *sums_without(const Profile *profile, const Metric *metric, const Split *threads) {
  Metric *rest = metric_new(metric->name, metric->unit);
  rest->period = metric->period;
  rest->unsampled = metric->unsampled;
  g_array_append_vals(rest->losses, metric->losses->data, metric->losses->len);
  for (Id id = 0; id < profile->traces->len; id++) {
    Id thread = profile_trace(profile, id)->thread;
    if (thread == NO_ID || !did_nothing_but_wait(&threads[thread]))
      metric_add_to_sum(rest, id, metric_value(metric, id));
  }
  return rest;
}

WithoutIdle *without_idle_threads(const Profile *profile) {
  if (profile->has_base || !waiting_is_split(profile))
    return NULL;
  g_autofree Split *threads = split_by_thread(profile);
  g_autoptr(WithoutIdle) rest = g_new0(WithoutIdle, 1);
  rest->profile = *profile;
  rest->profile.metrics = g_ptr_array_new_with_free_func((GDestroyNotify)metric_free);
  rest->idle = g_array_new(FALSE, FALSE, sizeof(Id));
  bool has_active = false;
  for (Id id = 0; id < profile->threads->len; id++) {
    if (did_nothing_but_wait(&threads[id])) {
      g_array_append_val(rest->idle, id);
      rest->idle_weight += threads[id].total;
    } else {
      has_active |= threads[id].total > 0;
    }
  }
  if (!has_active || rest->idle->len == 0)
    return NULL;
  for (Id id = 0; id < profile->metrics->len; id++)
    g_ptr_array_add(rest->profile.metrics,
                    sums_without(profile, profile_metric(profile, id), threads));
  return g_steal_pointer(&rest);
}

void without_idle_free(WithoutIdle *rest) {
  g_ptr_array_unref(rest->profile.metrics);
  g_array_unref(rest->idle);
  g_free(rest);
}

char *cpu_shortage_note(const Profile *profile) {
  Split all = split_of_profile(profile);
  const Metric *metric = profile_shown_metric(profile);
  /* Unsampled time had a CPU too, but is known for the whole run only. */
  if (!profile_is_cut(profile) && metric->left_out == 0)
    all.running += metric->unsampled;
  if (profile->has_base || all.runnable <= MAX(SHORTAGE_SHARE * all.running, SHORTAGE_FLOOR_NS))
    return NULL;
  double length_ns = MAX(profile->duration_ns, 1);
  double running = all.running / length_ns, lacking = all.runnable / length_ns;
  int decimals = (int)ceil(-log10(CLAMP(lacking, 1e-6, 0.5)));
  return g_strdup_printf(
      "The run was short of CPUs: on average %.*f threads wanted one and %.*f had one.", decimals,
      running + lacking, decimals, running);
}
