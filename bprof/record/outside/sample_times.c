#include "record/outside/sample_times.h"

#include "record/clock.h"

struct SampleTimes {
  Profile *profile;
  Id metric;
  guint budget;
  int64_t stretch_ns; /* 0 while each sample has its own event */
  GArray *latest;     /* by trace: one more than the index of its last event, or 0 */
};

SampleTimes *sample_times_new(Profile *profile, Id metric, guint budget) {
  SampleTimes times = {profile, metric, budget, .latest = g_array_new(FALSE, TRUE, sizeof(guint))};
  return g_memdup2(&times, sizeof times);
}

void sample_times_free(SampleTimes *times) {
  g_array_unref(times->latest);
  g_free(times);
}

static GArray *events_of(const SampleTimes *times) {
  return profile_metric(times->profile, times->metric)->events;
}

/* Joins the event to its trace's last if they share a stretch, or else notes that it will be at
 * `index`. */
static bool join(SampleTimes *times, const Event *event, guint index) {
  if (event->trace >= times->latest->len)
    g_array_set_size(times->latest, event->trace + 1);
  guint *latest = &g_array_index(times->latest, guint, event->trace);
  Event *last = *latest ? &g_array_index(events_of(times), Event, *latest - 1) : NULL;
  if (!last || !times->stretch_ns ||
      last->from_ns / times->stretch_ns != event->from_ns / times->stretch_ns) {
    *latest = index + 1;
    return false;
  }
  last->from_ns = MIN(last->from_ns, event->from_ns);
  last->to_ns = MAX(last->to_ns, event->to_ns);
  last->value.weight += event->value.weight;
  last->value.samples += event->value.samples;
  return true;
}

static void coarsen(SampleTimes *times) {
  GArray *events = events_of(times);
  times->stretch_ns = MAX(2 * times->stretch_ns, MILLISECOND_NS);
  g_array_set_size(times->latest, 0);
  guint kept = 0;
  for (guint i = 0; i < events->len; i++) {
    Event event = g_array_index(events, Event, i);
    if (!join(times, &event, kept))
      g_array_index(events, Event, kept++) = event;
  }
  g_array_set_size(events, kept);
}

void sample_times_add(SampleTimes *times, Id trace, int64_t time_ns, double weight) {
  Event event = {trace, time_ns, time_ns, {.weight = weight, .samples = 1}};
  const GArray *events = events_of(times);
  if (join(times, &event, events->len))
    metric_add_to_sum(profile_metric(times->profile, times->metric), trace, event.value);
  else
    profile_add_event(times->profile, times->metric, &event);
  guint traces = times->profile->traces->len;
  if (events->len >= traces + times->budget)
    while (events->len > traces + times->budget * 3 / 4)
      coarsen(times);
}
