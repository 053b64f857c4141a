#include "model/events.h"
#include "suites.h"

enum { TRACES = 5, RUN_NS = 2000000000 };

static Event random_event(GRand *chance) {
  int64_t from_ns = g_rand_int_range(chance, 0, RUN_NS);
  int64_t length_ns = g_rand_boolean(chance) ? 0 : g_rand_int_range(chance, 1, RUN_NS / 100);
  return (Event){g_rand_int_range(chance, 0, TRACES),
                 from_ns,
                 from_ns + length_ns,
                 {g_rand_int_range(chance, -1000000, 1000000), g_rand_int_range(chance, 0, 9)}};
}

START_TEST(the_parts_of_an_event_are_whole_and_add_up) {
  g_autoptr(GRand) chance = g_rand_new_with_seed(1);
  for (int round = 0; round < 1000; round++) {
    Event event = random_event(chance);
    int64_t cut = event.from_ns + g_rand_int_range(chance, -1, event.to_ns - event.from_ns + 2);
    Value early = event_part_in(&event, (Stretch){INT64_MIN, cut});
    Value late = event_part_in(&event, (Stretch){cut, INT64_MAX});
    ck_assert(early.weight + late.weight == event.value.weight);
    ck_assert(early.samples + late.samples == event.value.samples);
    ck_assert(early.weight == (double)(int64_t)early.weight);
  }
  ck_assert(event_part_in(&(Event){0, 100, 200, {50, 1}}, (Stretch){110, 130}).weight == 10);
}
END_TEST

START_TEST(coarsening_keeps_each_sum_and_the_whole_run) {
  g_autoptr(GRand) chance = g_rand_new_with_seed(2);
  Metric *metric = metric_new("cpu", UNIT_NANOSECONDS);
  double sums[TRACES] = {0}, early = 0;
  int64_t last_ns = 0;
  for (int i = 0; i < 20000; i++) {
    Event event = random_event(chance);
    event.value.weight = 1000;
    sums[event.trace] += event.value.weight;
    last_ns = MAX(last_ns, event.to_ns);
    metric_keep_event(metric, &event);
  }
  metric_coarsen_events(metric, 500);
  ck_assert(metric->events->len > 100 && metric->events->len <= 500);
  int64_t latest_ns = 0;
  for (guint i = 0; i < metric->events->len; i++) {
    const Event *event = &g_array_index(metric->events, Event, i);
    sums[event->trace] -= event->value.weight;
    early += event_part_in(event, (Stretch){0, RUN_NS / 4}).weight;
    latest_ns = MAX(latest_ns, event->to_ns);
  }
  for (int trace = 0; trace < TRACES; trace++)
    ck_assert(sums[trace] == 0);
  ck_assert_int_eq(latest_ns, last_ns);
  ck_assert_double_eq_tol(early / 20000 / 1000, 0.25, 0.02);
  metric_free(metric);
}
END_TEST

UNIT_SUITE("events", the_parts_of_an_event_are_whole_and_add_up,
           coarsening_keeps_each_sum_and_the_whole_run)
