#include "transform/merge.h"

#include "base/errors.h"
#include "model/events.h"
#include "model/rewrite.h"

#include <math.h>

typedef struct {
  Profile *into;
  const Profile *from;
  bool keeps_threads, is_base;
  bool is_same_run; /* both are parts of one run, so what one of them lacks did not happen in it */
  /* From the ids of `from` to those of `into`. */
  Id *modules, *files, *functions, *locations, *label_sets, *processes, *threads;
} Merge;

static Id mapped(const Id *map, Id id) {
  return id == NO_ID || !map ? NO_ID : map[id];
}

static bool is_cpu_time(const Metric *metric) {
  const char *const names[] = {METRIC_CPU, "cpu-clock", "task-clock"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    size_t length = strlen(names[i]);
    /* perf puts modifiers behind a colon. */
    if (strncmp(metric->name, names[i], length) == 0 && strchr(":", metric->name[length]))
      return metric_is_time(metric);
  }
  return false;
}

static bool can_be_added(const Metric *a, const Metric *b) {
  return a->unit == b->unit && (a->name == b->name || (is_cpu_time(a) && is_cpu_time(b)));
}

/* The metric of `profile` that can be added to `metric`, or NULL. */
static const Metric *addable_in(const Profile *profile, const Metric *metric) {
  for (Id id = 0; id < profile->metrics->len; id++)
    if (can_be_added(metric, profile_metric(profile, id)))
      return profile_metric(profile, id);
  return NULL;
}

/* The metric of `from` that adds to one of `into`, or NULL. */
static const Metric *counterpart(const Merge *merge, const Metric *metric) {
  if (!merge->is_same_run && metric == profile_shown_metric(merge->into))
    return profile_shown_metric(merge->from);
  const Metric *other = addable_in(merge->from, metric);
  /* The wall time of a process that nobody saw wait is its CPU time. */
  return !other && merge->is_same_run && metric_holds_cpu_time(metric)
             ? profile_metric_named(merge->from, METRIC_CPU)
             : other;
}

static bool check_metrics(const Merge *merge, GError **error) {
  const Metric *ours = profile_shown_metric(merge->into);
  const Metric *theirs = profile_shown_metric(merge->from);
  if (can_be_added(ours, theirs))
    return true;
  return fail(error,
              "%s measures %s (%s) and %s measures %s (%s), which cannot be %s; view them apart, "
              "or choose a --metric that both have",
              profile_name(merge->into), ours->name, ours->unit, profile_name(merge->from),
              theirs->name, theirs->unit, merge->is_base ? "compared" : "added");
}

static uint64_t common_period(uint64_t a, uint64_t b) {
  if (!a || !b)
    return 0;
  while (b) {
    uint64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static void add_losses(Metric *into, const Metric *from) {
  into->unsampled += from->unsampled;
  into->left_out += from->left_out;
  for (guint i = 0; i < from->losses->len; i++)
    metric_explain_loss(into, &g_array_index(from->losses, Loss, i));
}

/* `traces` maps the ids of `from`, or is NULL where they are the same. */
static void add_values(Metric *into, const Metric *from, const Id *traces, double sign) {
  for (Id id = 0; id < from->values->len; id++) {
    Value value = metric_value(from, id);
    metric_add_to_sum(into, traces ? traces[id] : id, (Value){sign * value.weight, value.samples});
  }
  into->has_untimed |= from->has_untimed;
  for (guint i = 0; !into->has_untimed && i < from->events->len; i++) {
    Event event = g_array_index(from->events, Event, i);
    event.trace = traces ? traces[event.trace] : event.trace;
    event.value.weight *= sign;
    metric_keep_event(into, &event);
  }
}

/* Gives `into` the metrics that only `from` has. If `from` shows one of those, so does `into`. */
static void adopt_metrics(Profile *into, const Profile *from) {
  const Metric *cpu = profile_metric_named(into, METRIC_CPU);
  bool is_new = into->metrics->len == 0;
  for (Id id = 0; id < from->metrics->len; id++) {
    const Metric *metric = profile_metric(from, id);
    if (!is_new && addable_in(into, metric))
      continue;
    Id copy_id = profile_add_metric(into, metric->name, metric->unit);
    Metric *copy = profile_metric(into, copy_id);
    copy->period = metric->period;
    if (cpu && metric_holds_cpu_time(copy)) {
      add_losses(copy, cpu);
      add_values(copy, cpu, NULL, 1);
    }
    if (id == from->metric)
      into->metric = copy_id;
  }
  if (is_new)
    into->format = from->format;
}

/* Between runs, the sum of a metric that one of them lacks would be partial, so it is dropped. */
static void match_metrics(const Merge *merge) {
  Profile *into = merge->into;
  for (Id id = into->metrics->len; id-- > 0;) {
    Metric *metric = profile_metric(into, id);
    const Metric *other = counterpart(merge, metric);
    if (other)
      metric->period = common_period(metric->period, other->period);
    if (other && !merge->is_base)
      add_losses(metric, other);
    if (other && merge->is_base)
      metric->base_unsampled += other->unsampled;
    for (guint i = 0; other && i < other->runs->len; i++)
      add_to_run(merge->is_base ? metric->base_runs : metric->runs,
                 g_array_index(other->runs, RunTotal, i));
    if (!other && !merge->is_same_run) {
      g_ptr_array_remove_index(into->metrics, id);
      into->metric -= into->metric > id;
    }
  }
}

static void copy_names(Merge *merge) {
  const Profile *from = merge->from;
  merge->modules = g_new(Id, from->modules->len);
  for (Id id = 0; id < from->modules->len; id++)
    merge->modules[id] = profile_add_module(merge->into, profile_module(from, id));
  merge->files = g_new(Id, from->files->len);
  for (Id id = 0; id < from->files->len; id++) {
    merge->files[id] = profile_add_file(merge->into, profile_file(from, id)->path);
    file_absorb(profile_file(merge->into, merge->files[id]), profile_file(from, id));
  }
  merge->functions = g_new(Id, from->functions->len);
  for (Id id = 0; id < from->functions->len; id++) {
    Function function = *profile_function(from, id);
    function.file = mapped(merge->files, function.file);
    merge->functions[id] = profile_add_function(merge->into, &function);
  }
}

static void copy_locations(Merge *merge) {
  merge->locations = g_new(Id, merge->from->locations->len);
  for (Id id = 0; id < merge->from->locations->len; id++) {
    Location location = *profile_location(merge->from, id);
    g_autofree Frame *frames = g_memdup2(location.frames, location.frame_count * sizeof(Frame));
    for (uint32_t i = 0; i < location.frame_count; i++) {
      frames[i].function = mapped(merge->functions, frames[i].function);
      frames[i].file = mapped(merge->files, frames[i].file);
    }
    location.frames = frames;
    location.module = mapped(merge->modules, location.module);
    merge->locations[id] = profile_add_location(merge->into, &location);
  }
}

static void copy_threads(Merge *merge) {
  const Profile *from = merge->from;
  merge->threads = g_new(Id, from->threads->len);
  for (Id id = 0; id < from->threads->len; id++) {
    Thread thread = *profile_thread(from, id);
    thread.process = mapped(merge->processes, thread.process);
    merge->threads[id] = profile_add_thread(merge->into, &thread);
  }
  merge->label_sets = g_new(Id, from->label_sets->len);
  for (Id id = 0; id < from->label_sets->len; id++)
    merge->label_sets[id] = profile_add_labels(merge->into, profile_labels(from, id));
}

/* Runs follow each other, so their durations add up. The parts of one run overlap. */
static void add_span(const Merge *merge) {
  Profile *into = merge->into;
  const Profile *from = merge->from;
  int64_t start_ns = into->start_ns;
  if (from->start_ns && (!start_ns || from->start_ns < start_ns))
    into->start_ns = from->start_ns;
  if (merge->is_same_run && start_ns && from->start_ns)
    into->duration_ns =
        MAX(start_ns + into->duration_ns, from->start_ns + from->duration_ns) - into->start_ns;
  else if (__builtin_add_overflow(into->duration_ns, from->duration_ns, &into->duration_ns))
    into->duration_ns = 0;
}

/* What describes the runs themselves, and so is not taken from a base. */
static void copy_runs(Merge *merge) {
  Profile *into = merge->into;
  const Profile *from = merge->from;
  merge->processes = g_new(Id, from->processes->len);
  for (Id id = 0; id < from->processes->len; id++) {
    Process process = *profile_process(from, id);
    process.program = mapped(merge->modules, process.program);
    merge->processes[id] = profile_add_process(into, &process);
  }
  for (guint i = 0; i < from->comments->len; i++)
    profile_add_comment(into, from->comments->pdata[i]);
  g_ptr_array_extend(into->inputs, from->inputs, NULL, NULL);
  if (g_strcmp0(into->format, from->format) != 0)
    into->format = "mixed";
  add_span(merge);
}

/* Counts that only one side of a difference has would pass for a change. Without stacks, counts
 * share out the time, and cannot be subtracted. */
static void copy_arcs(const Merge *merge) {
  Profile *into = merge->into;
  const Profile *from = merge->from;
  if (merge->is_base && into->has_stacks && from->arcs->len == 0)
    g_array_set_size(into->arcs, 0);
  if (merge->is_base && (!into->has_stacks || !from->has_stacks || into->arcs->len == 0))
    return;
  for (guint i = 0; i < from->arcs->len; i++) {
    Arc arc = g_array_index(from->arcs, Arc, i);
    arc.caller = mapped(merge->locations, arc.caller);
    arc.callee = mapped(merge->locations, arc.callee);
    arc.calls *= merge->is_base ? -1 : 1;
    g_array_append_val(into->arcs, arc);
  }
}

static void copy_traces(const Merge *merge) {
  Profile *into = merge->into;
  g_autofree Id *traces = g_new0(Id, merge->from->traces->len);
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Id));
  for (Id id = 0; id < merge->from->traces->len; id++) {
    Trace trace = *profile_trace(merge->from, id);
    g_array_set_size(stack, trace.depth);
    for (uint32_t i = 0; i < trace.depth; i++)
      g_array_index(stack, Id, i) = mapped(merge->locations, trace.locations[i]);
    trace.locations = &g_array_index(stack, Id, 0);
    trace.thread = mapped(merge->threads, trace.thread);
    trace.labels = mapped(merge->label_sets, trace.labels);
    trace.is_base ^= merge->is_base;
    traces[id] = profile_add_trace(into, &trace);
  }
  for (Id id = 0; id < into->metrics->len; id++) {
    const Metric *other = counterpart(merge, profile_metric(into, id));
    if (other)
      add_values(profile_metric(into, id), other, traces, merge->is_base ? -1 : 1);
  }
}

static bool run_merge(Merge *merge, GError **error) {
  if (merge->into->metrics->len == 0 || merge->is_same_run)
    adopt_metrics(merge->into, merge->from);
  if (!merge->is_same_run && !check_metrics(merge, error))
    return false;
  match_metrics(merge);
  copy_names(merge);
  copy_locations(merge);
  if (!merge->is_base)
    copy_runs(merge);
  if (merge->keeps_threads)
    copy_threads(merge);
  copy_arcs(merge);
  copy_traces(merge);
  merge->into->has_stacks &= merge->from->has_stacks;
  merge->into->is_repeated |= merge->from->is_repeated;
  merge->into->has_base |= merge->is_base;
  merge->into->corrections_made |= merge->from->corrections_made;
  merge->into->corrections_barred |= merge->from->corrections_barred;

  Id *maps[] = {merge->modules,    merge->files,     merge->functions, merge->locations,
                merge->label_sets, merge->processes, merge->threads};
  for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
    g_free(maps[i]);
  return true;
}

bool merge_profile(Profile *into, const Profile *from, MergeThreads threads, GError **error) {
  Merge merge = {.into = into, .from = from, .keeps_threads = threads == MERGE_KEEP_THREADS};
  return run_merge(&merge, error);
}

void merge_part(Profile *run, const Profile *part, MergeThreads threads) {
  Merge merge = {.into = run,
                 .from = part,
                 .keeps_threads = threads == MERGE_KEEP_THREADS,
                 .is_same_run = true};
  run_merge(&merge, NULL);
}

bool merge_base(Profile *into, const Profile *base, GError **error) {
  Merge merge = {.into = into, .from = base, .keeps_threads = true, .is_base = true};
  return run_merge(&merge, error);
}

void scale_profile(Profile *profile, double factor) {
  profile_forget_times(profile);
  for (Id id = 0; id < profile->metrics->len; id++) {
    Metric *metric = profile_metric(profile, id);
    metric->unsampled *= factor;
    for (guint i = 0; i < metric->values->len; i++)
      g_array_index(metric->values, Value, i).weight *= factor;
  }
  for (guint i = 0; i < profile->arcs->len; i++) {
    Arc *arc = &g_array_index(profile->arcs, Arc, i);
    arc->calls = llround((double)arc->calls * factor);
  }
}
