#include "transform/stretch.h"

#include "model/events.h"
#include "model/rewrite.h"

/* The time that each trace's run took. */
typedef struct {
  GArray *spans; /* Stretch, for each group of runs that overlapped */
  Id *of_trace;
} Runs;

static void runs_clear(Runs *runs) {
  g_array_unref(runs->spans);
  g_free(runs->of_trace);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runs, runs_clear)

static const Stretch NO_TIME = {INT64_MAX, INT64_MIN};

static void widen(Stretch *span, Stretch part) {
  span->from_ns = MIN(span->from_ns, part.from_ns);
  span->to_ns = MAX(span->to_ns, part.to_ns);
}

/* A run for each run id, and run 0 for traces of no process, such as perf's. */
static GArray *spans_of_runs(const Profile *profile, Id *run_of_trace) {
  GArray *spans = g_array_new(FALSE, FALSE, sizeof(Stretch));
  g_array_append_val(spans, NO_TIME);
  g_autoptr(GHashTable) runs = g_hash_table_new(g_int64_hash, g_int64_equal);
  g_autofree Id *run_of_process = g_new(Id, profile->processes->len);
  for (Id id = 0; id < profile->processes->len; id++) {
    Process *process = profile_process(profile, id);
    if (!g_hash_table_contains(runs, &process->run_id)) {
      g_hash_table_insert(runs, &process->run_id, GUINT_TO_POINTER(spans->len));
      g_array_append_val(spans, NO_TIME);
    }
    run_of_process[id] = GPOINTER_TO_UINT(g_hash_table_lookup(runs, &process->run_id));
    widen(&g_array_index(spans, Stretch, run_of_process[id]),
          (Stretch){process->start_ns, process->latest_ns});
  }
  for (Id id = 0; id < profile->traces->len; id++) {
    Id thread = profile_trace(profile, id)->thread;
    Id process = thread == NO_ID ? NO_ID : profile_thread(profile, thread)->process;
    run_of_trace[id] = process == NO_ID ? 0 : run_of_process[process];
  }
  for (Id id = 0; id < profile->metrics->len; id++) {
    const GArray *events = profile_metric(profile, id)->events;
    for (guint i = 0; i < events->len; i++) {
      const Event *event = &g_array_index(events, Event, i);
      Id run = run_of_trace[event->trace];
      /* A stretch leaves out its end, and the last event must lie inside. */
      widen(&g_array_index(spans, Stretch, run),
            (Stretch){run ? event->from_ns : 0, MIN(event->to_ns, INT64_MAX - 1) + 1});
    }
  }
  return spans;
}

static int earlier_first(const void *left, const void *right, void *data) {
  const Stretch *spans = data, *a = &spans[*(const Id *)left], *b = &spans[*(const Id *)right];
  return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

static Runs find_runs(const Profile *profile) {
  Runs runs = {g_array_new(FALSE, FALSE, sizeof(Stretch)), g_new(Id, profile->traces->len)};
  g_autoptr(GArray) spans = spans_of_runs(profile, runs.of_trace);
  g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(Id));
  for (Id run = 0; run < spans->len; run++)
    if (g_array_index(spans, Stretch, run).from_ns <= g_array_index(spans, Stretch, run).to_ns)
      g_array_append_val(order, run);
  g_array_sort_with_data(order, earlier_first, spans->data);
  g_autofree Id *group = g_new0(Id, spans->len);
  for (guint i = 0; i < order->len; i++) {
    Id run = g_array_index(order, Id, i);
    Stretch span = g_array_index(spans, Stretch, run);
    if (i == 0 || span.from_ns >= g_array_index(runs.spans, Stretch, runs.spans->len - 1).to_ns)
      g_array_append_val(runs.spans, span);
    group[run] = runs.spans->len - 1;
    widen(&g_array_index(runs.spans, Stretch, group[run]), span);
  }
  for (Id id = 0; id < profile->traces->len; id++)
    runs.of_trace[id] = group[runs.of_trace[id]];
  return runs;
}

static int64_t place_in(Stretch run, Moment moment, int64_t otherwise) {
  int64_t offset = MIN(moment.ns, run.to_ns - run.from_ns);
  if (!moment.is_given)
    return otherwise;
  return moment.is_from_end ? run.to_ns - offset : run.from_ns + offset;
}

static Stretch stretch_of(const Runs *runs, Id run, Moment from, Moment to) {
  Stretch span = g_array_index(runs->spans, Stretch, run);
  int64_t from_ns = place_in(span, from, span.from_ns);
  return (Stretch){from_ns, MAX(from_ns, place_in(span, to, span.to_ns))};
}

static void cut_events(Metric *metric, const Runs *runs, Moment from, Moment to) {
  g_array_set_size(metric->values, 0);
  guint kept = 0;
  for (guint i = 0; i < metric->events->len; i++) {
    Event event = g_array_index(metric->events, Event, i);
    Stretch stretch = stretch_of(runs, runs->of_trace[event.trace], from, to);
    Value part = event_part_in(&event, stretch);
    metric->left_out += event.value.weight - part.weight;
    if (!part.weight && !part.samples)
      continue;
    event = (Event){event.trace, MAX(event.from_ns, stretch.from_ns),
                    MIN(event.to_ns, stretch.to_ns), part};
    metric_add_to_sum(metric, event.trace, event.value);
    g_array_index(metric->events, Event, kept++) = event;
  }
  g_array_set_size(metric->events, kept);
}

static bool has_any_value(G_GNUC_UNUSED Trace *trace, Value *values, void *profile) {
  for (Id id = 0; id < ((const Profile *)profile)->metrics->len; id++)
    if (values[id].weight || values[id].samples)
      return true;
  return false;
}

/* From the start of each run. Empty if no run has any of it. */
static Stretch aligned_span(const Runs *runs, Moment from, Moment to) {
  Stretch span = NO_TIME;
  for (Id run = 0; run < runs->spans->len; run++) {
    Stretch part = stretch_of(runs, run, from, to);
    int64_t start_ns = g_array_index(runs->spans, Stretch, run).from_ns;
    if (part.from_ns < part.to_ns)
      widen(&span, (Stretch){part.from_ns - start_ns, part.to_ns - start_ns});
  }
  return span.from_ns < span.to_ns ? span : (Stretch){0};
}

static void cut_runs(Profile *profile, const Runs *runs, Moment from, Moment to) {
  for (Id id = profile->metrics->len; id-- > 0;) {
    if (profile_metric(profile, id)->has_untimed) {
      g_ptr_array_remove_index(profile->metrics, id);
      profile->metric -= profile->metric > id;
    } else {
      cut_events(profile_metric(profile, id), runs, from, to);
    }
  }
  g_array_set_size(profile->arcs, 0);
  profile->duration_ns = 0;
  for (Id run = 0; run < runs->spans->len; run++) {
    Stretch part = stretch_of(runs, run, from, to);
    profile->duration_ns += part.to_ns - part.from_ns;
  }
}

static void move_to_zero(Profile *profile, const Runs *runs) {
  for (Id id = 0; id < profile->metrics->len; id++) {
    GArray *events = profile_metric(profile, id)->events;
    for (guint i = 0; i < events->len; i++) {
      Event *event = &g_array_index(events, Event, i);
      int64_t start_ns = g_array_index(runs->spans, Stretch, runs->of_trace[event->trace]).from_ns;
      event->from_ns -= start_ns;
      event->to_ns -= start_ns;
    }
  }
}

bool select_stretch(Profile *profile, const StretchChoice *choice) {
  g_auto(Runs) runs = find_runs(profile);
  profile->run_length_ns = aligned_span(&runs, (Moment){0}, (Moment){0}).to_ns;
  profile->span = aligned_span(&runs, choice->from, choice->to);
  bool cuts = stretch_is_chosen(choice);
  if (cuts && profile->span.to_ns == 0)
    return false;
  if (cuts)
    cut_runs(profile, &runs, choice->from, choice->to);
  if (!choice->keeps_epoch)
    move_to_zero(profile, &runs);
  if (cuts)
    profile_rewrite_traces(profile, has_any_value, profile);
  return true;
}
