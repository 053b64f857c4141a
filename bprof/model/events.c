#include "model/events.h"

#include <math.h>

/* Bins are 2^shift ns wide: from a millisecond, up to one that holds any run. */
enum { FINEST_SHIFT = 20, COARSEST_SHIFT = 63 };

static int by_trace_and_time(const void *left, const void *right) {
  const Event *a = left, *b = right;
  if (a->trace != b->trace)
    return a->trace < b->trace ? -1 : 1;
  return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

static bool share_a_bin(const Event *a, const Event *b, int shift) {
  return a->trace == b->trace && a->from_ns >> shift == b->from_ns >> shift;
}

static guint count_after_joining(const Event *events, guint count, int shift) {
  guint left = count;
  for (guint i = 1; i < count; i++)
    left -= share_a_bin(&events[i - 1], &events[i], shift);
  return left;
}

void metric_coarsen_events(Metric *metric, guint most) {
  if (metric->events->len <= most)
    return;
  g_array_sort(metric->events, by_trace_and_time);
  Event *events = (Event *)metric->events->data;
  int shift = FINEST_SHIFT;
  while (shift < COARSEST_SHIFT && count_after_joining(events, metric->events->len, shift) > most)
    shift++;
  guint last = 0;
  for (guint i = 1; i < metric->events->len; i++) {
    if (share_a_bin(&events[last], &events[i], shift)) {
      events[last].to_ns = MAX(events[last].to_ns, events[i].to_ns);
      events[last].value.weight += events[i].value.weight;
      events[last].value.samples += events[i].value.samples;
    } else {
      events[++last] = events[i];
    }
  }
  g_array_set_size(metric->events, last + 1);
}

void metric_keep_event(Metric *metric, const Event *event) {
  g_array_append_vals(metric->events, event, 1);
  /* With very many traces, joining frees little, and must not be tried again at once. */
  if (metric->events->len >= EVENT_BUDGET && metric->events->len / 2 >= metric->coarsened_count) {
    metric_coarsen_events(metric, EVENT_BUDGET / 2);
    metric->coarsened_count = metric->events->len;
  }
}

static Value part_before(const Event *event, int64_t moment_ns) {
  if (moment_ns <= event->from_ns)
    return (Value){0};
  if (moment_ns >= event->to_ns)
    return event->value;
  double share = (double)(moment_ns - event->from_ns) / (double)(event->to_ns - event->from_ns);
  return (Value){round(share * event->value.weight), round(share * event->value.samples)};
}

Value event_part_in(const Event *event, Stretch stretch) {
  Value early = part_before(event, stretch.from_ns), late = part_before(event, stretch.to_ns);
  return (Value){late.weight - early.weight, late.samples - early.samples};
}
