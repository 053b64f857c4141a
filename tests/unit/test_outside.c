/* Made-up records of the kernel, for what a test cannot make a real one do. */
#include "bmon_losses.h"
#include "record/clock.h"
#include "record/outside/balance.h"
#include "suites.h"

enum { NO_SUCH_PID = 0x7fffffff, COUNTER = 1 };
#define PERIOD_NS MILLISECOND_NS

static const Plan plan = {.hz = {1000}, .period_ns = PERIOD_NS, .has_kernel = true};
static Profile *profile;
static Family *family;
static SampleLog *sample_log;
static Converter *converter;
static int64_t time_ns;

static void begin(void) {
  profile = profile_new();
  family = family_new(profile, &plan);
  sample_log = sample_log_new();
  converter = converter_new(family, sample_log);
  time_ns = 0;
  family_member(family, NO_SUCH_PID, time_ns);
  converter_begin(converter, time_ns);
}

static void end(void) {
  converter_free(converter);
  sample_log_free(sample_log);
  family_free(family);
  profile_free(profile);
}

static Origin origin_for(uint64_t counter) {
  return (Origin){NO_SUCH_PID, NO_SUCH_PID, time_ns, counter};
}

static void sample(uint64_t counter) {
  struct {
    RecordHeader header;
    Origin origin;
    uint64_t weight, chain_length, abi, stack_size;
  } record = {{PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, sizeof record},
              origin_for(counter),
              .weight = PERIOD_NS};
  converter_take(converter, &record.header, 0, SOURCE_CLOCK);
}

static void run_for(int periods) {
  for (int i = 0; i < periods; i++) {
    time_ns += PERIOD_NS;
    sample(COUNTER);
  }
}

static void notify(uint32_t type, uint64_t count) {
  struct {
    LostRecord lost;
    Origin origin;
  } record = {{{type, 0, sizeof record}, COUNTER, count}, origin_for(COUNTER)};
  converter_take(converter, &record.lost.header, 0, SOURCE_CLOCK);
}

/* The process has run all the time. */
static const Metric *settle(int64_t counted_ns) {
  profile_process(profile, 0)->cpu_ns = time_ns;
  sample_log_copy(sample_log, profile);
  family_end(family);
  settle_balance(family, converter_receipts(converter), &(CounterTotals){.counts = {counted_ns}},
                 (Usage){0});
  return profile_metric(profile, SOURCE_CLOCK);
}

static double periods_lost_to(const Metric *metric, const char *cause) {
  double weight = 0;
  for (guint i = 0; i < metric->losses->len; i++)
    if (g_str_equal(g_array_index(metric->losses, Loss, i).cause, cause))
      weight += g_array_index(metric->losses, Loss, i).weight;
  return weight / PERIOD_NS;
}

START_TEST(throttled_and_dropped_time_each_get_their_cause) {
  begin();
  for (int round = 0; round < 10; round++) {
    run_for(5);
    notify(PERF_RECORD_THROTTLE, 0);
    time_ns += 3 * PERIOD_NS;
    notify(PERF_RECORD_UNTHROTTLE, 0);
  }
  time_ns += 7 * PERIOD_NS;
  notify(PERF_RECORD_LOST, 7);
  const Metric *metric = settle(time_ns);
  ck_assert_double_eq(metric_value(metric, 0).weight, 50 * PERIOD_NS);
  ck_assert_double_eq(metric->unsampled, 37 * PERIOD_NS);
  ck_assert_double_eq(periods_lost_to(metric, LOSS_THROTTLED), 30);
  ck_assert_double_eq(periods_lost_to(metric, LOSS_DROPPED), 7);
  end();
}
END_TEST

START_TEST(a_thread_with_two_counters_counts_once) {
  begin();
  for (int i = 0; i < 20; i++) {
    run_for(1);
    sample(COUNTER + 1);
  }
  const Metric *metric = settle(2 * time_ns);
  ck_assert_double_eq(metric_value(metric, 0).weight, time_ns);
  ck_assert_double_eq(metric->unsampled, 0);
  end();
}
END_TEST

START_TEST(an_hour_takes_no_more_room_than_two_minutes_and_keeps_its_sum) {
  enum { HOUR = 3600000, TWO_MINUTES = 120000 };
  guint most = 0;
  begin();
  for (int i = 0; i < HOUR / 10; i++) {
    time_ns += 9 * PERIOD_NS;
    run_for(1);
    most = MAX(most, sample_log->sources[SOURCE_CLOCK]->events->len);
  }
  sample_log_copy(sample_log, profile);
  const GArray *events = profile_metric(profile, SOURCE_CLOCK)->events;
  double samples = 0;
  int64_t longest_ns = 0;
  for (guint i = 0; i < events->len; i++) {
    const Event *event = &g_array_index(events, Event, i);
    samples += event->value.samples;
    longest_ns = MAX(longest_ns, event->to_ns - event->from_ns);
  }
  ck_assert_double_eq(samples, HOUR / 10.);
  ck_assert_int_lt(longest_ns, SECOND_NS);
  ck_assert_uint_lt(most, TWO_MINUTES);
  end();
}
END_TEST

/* Stack 0 is empty. Each task calls exec once, and so is two threads. */
START_TEST(threads_that_come_and_go_share_their_stacks_and_keep_their_samples) {
  enum { THREADS = 400, STACKS = 50, ROUNDS = 10 };
  begin();
  for (Id task = 0; task < THREADS / 2; task++) {
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (Id turn = 0; turn < 2 * ROUNDS * STACKS; turn++, time_ns += PERIOD_NS) {
      Id stack = turn % STACKS, thread = 2 * task + turn / (ROUNDS * STACKS);
      Trace trace = {.locations = &stack, .depth = stack > 0, .thread = thread, .labels = NO_ID};
      Event event = {sample_log_add_trace(sample_log, &trace, known),
                     time_ns,
                     time_ns,
                     {thread * STACKS + stack, 1}};
      sample_log_add_event(sample_log, SOURCE_CLOCK, &event);
    }
  }
  ck_assert_uint_eq(sample_log->stacks->traces->len, STACKS);
  ck_assert_uint_eq(sample_log->traces->len, (size_t)THREADS * STACKS);
  sample_log_copy(sample_log, profile);
  ck_assert_uint_eq(profile->traces->len, (size_t)THREADS * STACKS);
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    ck_assert_double_eq(metric_value(profile_metric(profile, SOURCE_CLOCK), id).weight,
                        ROUNDS * (trace->thread * STACKS + trace->locations[0]));
  }
  ck_assert_str_eq(profile_function(profile, physical_function(profile, 0))->name, "[no stack]");
  end();
}
END_TEST

UNIT_SUITE("outside", throttled_and_dropped_time_each_get_their_cause,
           a_thread_with_two_counters_counts_once,
           an_hour_takes_no_more_room_than_two_minutes_and_keeps_its_sum,
           threads_that_come_and_go_share_their_stacks_and_keep_their_samples)
