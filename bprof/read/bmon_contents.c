#include "read/bmon_contents.h"

#include "bmon_losses.h"

typedef struct {
  const BmonContents *contents;
  Profile *profile;
  Id cpu, wall;   /* wall may be NO_ID */
  Id *named;      /* the profile's metric for each NamedMetric */
  bool has_modes; /* some count says whether it is of user or of kernel time */
} Filler;

BmonContents bmon_contents_new(void) {
  return (BmonContents){.threads = g_array_new(FALSE, FALSE, sizeof(Thread)),
                        .nodes = g_array_new(FALSE, FALSE, sizeof(TreeNode)),
                        .keys = g_ptr_array_new_with_free_func(g_free),
                        .counts = g_array_new(FALSE, FALSE, sizeof(Count)),
                        .metrics = g_array_new(FALSE, FALSE, sizeof(NamedMetric)),
                        .losses = g_array_new(FALSE, FALSE, sizeof(RecordedLoss))};
}

void bmon_contents_clear(BmonContents *contents) {
  GArray *arrays[] = {contents->threads, contents->nodes, contents->counts, contents->metrics,
                      contents->losses};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
    g_array_unref(arrays[i]);
  g_ptr_array_unref(contents->keys);
}

static bool has_wall_time(const Profile *profile) {
  for (Id id = 0; id < profile->processes->len; id++)
    if (profile_process(profile, id)->has_wall_time)
      return true;
  return false;
}

static void add_metrics(Filler *filler) {
  Profile *profile = filler->profile;
  filler->cpu = profile_add_metric(profile, METRIC_CPU, UNIT_NANOSECONDS);
  if (has_wall_time(profile))
    profile->metric = filler->wall = profile_add_metric(profile, METRIC_WALL, UNIT_NANOSECONDS);
  for (guint i = 0; i < filler->contents->metrics->len; i++) {
    const NamedMetric *named = &g_array_index(filler->contents->metrics, NamedMetric, i);
    Id id = filler->named[i] = profile_add_metric(profile, named->name, named->unit);
    profile_metric(profile, id)->period = named->record.period;
    profile_metric(profile, id)->unsampled += named->record.unsampled;
    if (named->record.flags & BMON_METRIC_SHOWN)
      profile->metric = id;
  }
}

static Id overflow_location(Profile *profile) {
  Function function = {.name = OVERFLOW_FUNCTION, .file = NO_ID};
  Frame frame = {.function = profile_add_function(profile, &function), .file = NO_ID};
  return profile_add_location(profile,
                              &(Location){.module = NO_ID, .frame_count = 1, .frames = &frame});
}

static const Thread *thread_of(const Filler *filler, const CountKey *key) {
  return &g_array_index(filler->contents->threads, Thread, key->thread);
}

/* Whether a count is of CPU time, and does not say if that was the kernel's or the user's. */
static bool lacks_mode(const CountKey *key, const Count *count) {
  return count->metric == NO_ID && !(key->flags & (BMON_COUNT_KERNEL | BMON_COUNT_PAST_STALL |
                                                   BMON_COUNT_WAITING | BMON_COUNT_AT_STALL));
}

/* Release 1.0.0 flagged no mode. But with perf's clock, its samples of user time weigh about one
 * period, and those of the kernel a whole tick, which is longer. */
static bool weighs_as_user_time(const Filler *filler, const CountKey *key, const Count *count) {
  static const double HEAVIEST_IN_PERIODS = 1.1;
  const Process *process = profile_process(filler->profile, thread_of(filler, key)->process);
  return !filler->has_modes && process->uses_perf_clock &&
         count->value.weight <= HEAVIEST_IN_PERIODS * count->value.samples * process->period_ns;
}

static void survey_modes(Filler *filler) {
  const BmonContents *contents = filler->contents;
  bool has_timer = false;
  for (guint i = 0; i < contents->keys->len; i++) {
    const CountKey *key = contents->keys->pdata[i];
    filler->has_modes |=
        key->flags & (BMON_COUNT_KERNEL | BMON_COUNT_PAST_STALL | BMON_COUNT_AT_STALL);
    has_timer |=
        !profile_process(filler->profile, thread_of(filler, key)->process)->uses_perf_clock;
  }
  if (has_timer && !filler->has_modes)
    filler->profile->corrections_barred |= CORRECTION_ALL_STALLS;
}

/* `stack` has room for the deepest one. */
static Id add_trace(const Filler *filler, const CountKey *key, const Count *count, Id *stack) {
  uint32_t depth = 0;
  for (Id id = key->leaf; id != NO_ID;) {
    const TreeNode *node = &g_array_index(filler->contents->nodes, TreeNode, id);
    stack[depth++] = node->location;
    id = node->caller;
  }
  if ((key->flags & BMON_COUNT_OVERFLOW) && depth < MAX_STACK_DEPTH)
    stack[depth++] = overflow_location(filler->profile);
  Trace trace = {.locations = stack,
                 .depth = depth,
                 .thread = profile_add_thread(filler->profile, thread_of(filler, key)),
                 .labels = NO_ID,
                 .activity = activity_of_count(key->flags),
                 .system_call = key->system_call,
                 .is_past_stall = (key->flags & BMON_COUNT_PAST_STALL) || lacks_mode(key, count),
                 .may_be_fault = lacks_mode(key, count) && !weighs_as_user_time(filler, key, count),
                 .is_allocation = key->flags & BMON_COUNT_ALLOCATION,
                 .is_truncated = key->flags & BMON_COUNT_TRUNCATED};
  return profile_add_trace(filler->profile, &trace);
}

static int64_t moment_in(const Process *process, uint64_t offset_ns) {
  return process->start_ns + (int64_t)MIN(offset_ns, (uint64_t)(INT64_MAX - process->start_ns));
}

/* Beside timed counts, one without a time, such as that of a full file, spans its process's life.
 */
static void add_count(const Filler *filler, Id metric, const Count *count, Id trace,
                      const Process *process, bool has_times) {
  Event event = {trace, process->start_ns, process->latest_ns, count->value};
  if (count->is_timed) {
    event.from_ns = moment_in(process, count->from_ns);
    event.to_ns = moment_in(process, MAX(count->from_ns, count->to_ns));
  }
  if (has_times)
    profile_add_event(filler->profile, metric, &event);
  else
    profile_add_value(filler->profile, trace, metric, count->value);
}

static void book_cpu_time(Process *process, const CountKey *key, Value value) {
  process->cpu_samples += (uint64_t)value.samples;
  process->sampled_ns += (uint64_t)value.weight;
  if (key->flags & BMON_COUNT_OVERFLOW)
    process->overflow_ns += (uint64_t)value.weight;
}

/* Waiting time goes by CPU time in this. */
static Id metric_of(const Filler *filler, Id named) {
  return named == NO_ID ? filler->cpu : filler->named[named];
}

static void add_counts(const Filler *filler) {
  const BmonContents *contents = filler->contents;
  const Count *counts = (const Count *)contents->counts->data;
  g_autofree bool *has_times = g_new0(bool, filler->profile->metrics->len);
  for (guint i = 0; i < contents->counts->len; i++)
    has_times[metric_of(filler, counts[i].metric)] |= counts[i].is_timed;

  g_autofree Id *stack = g_new(Id, MAX_STACK_DEPTH);
  g_autofree Id *traces = g_new0(Id, contents->keys->len); /* by key, plus one */
  for (guint i = 0; i < contents->counts->len; i++) {
    const Count *count = &counts[i];
    const CountKey *key = contents->keys->pdata[count->key];
    bool is_time = count->metric == NO_ID;
    bool is_waiting = is_time && (key->flags & BMON_COUNT_WAITING);
    if (is_waiting && filler->wall == NO_ID)
      continue;
    if (!traces[count->key])
      traces[count->key] = add_trace(filler, key, count, stack) + 1;
    Id trace = traces[count->key] - 1, metric = metric_of(filler, count->metric);
    Process *process = profile_process(filler->profile, thread_of(filler, key)->process);
    if (!is_waiting)
      add_count(filler, metric, count, trace, process, has_times[metric]);
    if (is_time && filler->wall != NO_ID)
      add_count(filler, filler->wall, count, trace, process, has_times[metric]);
    if (is_time && !is_waiting)
      book_cpu_time(process, key, count->value);
  }
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
  return b ? greatest_common_divisor(b, a % b) : a;
}

static void sum_up_processes(const Filler *filler) {
  Profile *profile = filler->profile;
  uint64_t period = 0;
  double unsampled = filler->contents->unowned_ns;
  int64_t start = INT64_MAX, latest = 0;
  for (Id id = 0; id < profile->processes->len; id++) {
    const Process *process = profile_process(profile, id);
    period = greatest_common_divisor(period, process->period_ns);
    unsampled += process_unsampled_ns(process);
    start = MIN(start, process->start_ns);
    latest = MAX(latest, process->latest_ns);
  }
  profile->start_ns = start;
  profile->duration_ns = latest - start;
  for (Id id = 0; id < profile->metrics->len; id++) {
    Metric *metric = profile_metric(profile, id);
    if (metric_holds_cpu_time(metric)) {
      metric->period = period;
      metric->unsampled = unsampled;
    }
  }
}

static bool is_cpu_loss_of_process(const RecordedLoss *recorded) {
  return recorded->metric == NO_ID && recorded->process != NO_ID;
}

/* A process's losses explain no more than it lacks: a live one may have caught up since. */
static void explain_losses(const Filler *filler) {
  Profile *profile = filler->profile;
  const GArray *losses = filler->contents->losses;
  g_autofree double *claimed = g_new0(double, profile->processes->len);
  g_autofree const Loss **rest = g_new0(const Loss *, profile->processes->len);
  for (guint i = 0; i < losses->len; i++) {
    const RecordedLoss *recorded = &g_array_index(losses, RecordedLoss, i);
    if (is_cpu_loss_of_process(recorded))
      claimed[recorded->process] += recorded->loss.weight;
    if (is_cpu_loss_of_process(recorded) && recorded->takes_rest)
      rest[recorded->process] = &recorded->loss;
  }
  for (guint i = 0; i < losses->len; i++) {
    const RecordedLoss *recorded = &g_array_index(losses, RecordedLoss, i);
    Loss loss = recorded->loss;
    if (is_cpu_loss_of_process(recorded) && loss.weight > 0)
      loss.weight *= MIN(1, process_unsampled_ns(profile_process(profile, recorded->process)) /
                                claimed[recorded->process]);
    if (recorded->metric == NO_ID)
      profile_explain_cpu_loss(profile, &loss);
    else
      metric_explain_loss(profile_metric(profile, filler->named[recorded->metric]), &loss);
  }
  /* Release 1.0.0 wrote no losses, and had a flag for this one. */
  static const Loss SIGNAL_TAKEN = {.cause = LOSS_SIGNAL_TAKEN};
  for (Id id = 0; id < profile->processes->len; id++) {
    const Process *process = profile_process(profile, id);
    const Loss *cause = losses->len == 0 && process->signal_was_lost ? &SIGNAL_TAKEN : rest[id];
    if (cause)
      profile_explain_cpu_loss(profile, &(Loss){cause->cause, cause->detail,
                                                process_unsampled_ns(process) - claimed[id]});
  }
}

void bmon_contents_fill(const BmonContents *contents, Profile *profile) {
  g_autofree Id *named = g_new(Id, contents->metrics->len);
  Filler filler = {.contents = contents, .profile = profile, .wall = NO_ID, .named = named};
  add_metrics(&filler);
  survey_modes(&filler);
  add_counts(&filler);
  sum_up_processes(&filler);
  explain_losses(&filler);
}
