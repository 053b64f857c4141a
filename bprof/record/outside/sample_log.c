#include "record/outside/sample_log.h"

#include "model/events.h"

/* How many events a source may have beyond one for each trace, before its times become coarser.
 * That is a minute of one busy thread at the default rate, and keeps a long recording small. */
enum { SPARE_EVENTS = 1 << 16 };

typedef struct {
  Id stack, thread;
} LoggedTrace;

/* Stands for an empty stack, to which `stacks` would give a location of its own. */
static const Id NO_LOCATION = NO_ID;

SampleLog *sample_log_new(void) {
  SampleLog *log = g_new(SampleLog, 1);
  log->stacks = profile_new();
  log->traces = g_array_new(FALSE, FALSE, sizeof(LoggedTrace));
  for (Source source = 0; source < SOURCE_COUNT; source++)
    log->sources[source] = metric_new(NULL, NULL);
  return log;
}

void sample_log_free(SampleLog *log) {
  for (Source source = 0; source < SOURCE_COUNT; source++)
    metric_free(log->sources[source]);
  g_array_unref(log->traces);
  profile_free(log->stacks);
  g_free(log);
}

Id sample_log_add_trace(SampleLog *log, const Trace *trace, GHashTable *known) {
  Trace stack = *trace;
  stack.thread = NO_ID;
  stack.locations = trace->depth ? trace->locations : &NO_LOCATION;
  stack.depth = MAX(trace->depth, 1);
  LoggedTrace logged = {profile_add_trace(log->stacks, &stack), trace->thread};
  void *key = GUINT_TO_POINTER(logged.stack), *id;
  /* After exec, the same task is another thread. */
  if (g_hash_table_lookup_extended(known, key, NULL, &id) &&
      g_array_index(log->traces, LoggedTrace, GPOINTER_TO_UINT(id)).thread == trace->thread)
    return GPOINTER_TO_UINT(id);
  g_hash_table_insert(known, key, GUINT_TO_POINTER(log->traces->len));
  g_array_append_val(log->traces, logged);
  return log->traces->len - 1;
}

void sample_log_add_event(SampleLog *log, Source source, const Event *event) {
  Metric *metric = log->sources[source];
  g_array_append_vals(metric->events, event, 1);
  guint traces = log->traces->len;
  /* Each joining sorts them all, so it must leave room in proportion. */
  if (metric->events->len > traces + MAX(traces / 2, SPARE_EVENTS))
    metric_coarsen_events(metric, traces + SPARE_EVENTS / 2);
}

void sample_log_copy(const SampleLog *log, Profile *profile) {
  g_autofree Id *ids = g_new(Id, log->traces->len);
  for (guint i = 0; i < log->traces->len; i++) {
    LoggedTrace logged = g_array_index(log->traces, LoggedTrace, i);
    Trace trace = *profile_trace(log->stacks, logged.stack);
    trace.thread = logged.thread;
    trace.depth = trace.locations[0] == NO_LOCATION ? 0 : trace.depth;
    ids[i] = profile_add_trace(profile, &trace);
  }
  for (Source source = 0; source < SOURCE_COUNT; source++) {
    const GArray *events = log->sources[source]->events;
    for (guint i = 0; i < events->len; i++) {
      Event event = g_array_index(events, Event, i);
      event.trace = ids[event.trace];
      profile_add_event(profile, source, &event);
    }
  }
}
