#include "record/clock.h"
#include "record/wall/ledger.h"
#include "record/wall/preemption.h"
#include "suites.h"

enum { NOWHERE, FIRST_CALL, SECOND_CALL };
enum { ROOMY = 100000 };

#define BLOCKED (1U << SPAN_BLOCKED | 1U << SPAN_GLIMPSED)
#define WOKEN (1U << SPAN_WOKEN)
#define PREEMPTED (1U << SPAN_PREEMPTED)
#define ANY_KIND (~0U)

static Ledger ledger_in(Journal *journal) {
  return (Ledger){.journal = journal, .thread = journal_add_thread(journal, &(SeenThread){0})};
}

static const WaitSite *site_of(const Ledger *ledger, uint64_t call) {
  StackPlace place = {.address = call};
  return journal_add_site(
      ledger->journal,
      &(WaitSite){.thread = ledger->thread, .places = &place, .depth = call != NOWHERE});
}

static void book(Ledger *ledger, const Look *look, uint64_t call) {
  if (!ledger_book_if_unmoved(ledger, look))
    ledger_book(ledger, look, call == NOWHERE ? NULL : site_of(ledger, call));
}

/* A look at that millisecond, with the scheduler's totals in milliseconds too. */
static void look(Ledger *ledger, int time, int running, int ready, uint64_t call) {
  Schedule schedule = {running * MILLISECOND_NS, ready * MILLISECOND_NS, running};
  book(ledger, &(Look){time * MILLISECOND_NS, 10 * MILLISECOND_NS, schedule}, call);
}

static double milliseconds_at(const Ledger *ledger, uint64_t call, unsigned kinds) {
  double sum = 0;
  for (guint i = 0; i < ledger->journal->spans->len; i++) {
    const Span *span = &g_array_index(ledger->journal->spans, Span, i);
    if (span->site == site_of(ledger, call) && (kinds & 1U << span->kind))
      sum += span_true_ns(span);
  }
  return sum / MILLISECOND_NS;
}

START_TEST(looks_that_always_find_it_blocked_do_not_inflate_waiting) {
  g_autoptr(Journal) journal = journal_new(ROOMY);
  Ledger ledger = ledger_in(journal);
  look(&ledger, 0, 0, 0, NOWHERE);
  for (int i = 1; i <= 100; i++)
    look(&ledger, 10 * i, 8 * i, 0, i % 4 ? FIRST_CALL : SECOND_CALL);
  ledger_close(&ledger);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, FIRST_CALL, BLOCKED), 150, 0.01);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, SECOND_CALL, BLOCKED), 50, 0.01);
}
END_TEST

START_TEST(preemption_stays_off_the_blocking_call) {
  g_autoptr(Journal) journal = journal_new(ROOMY);
  Ledger ledger = ledger_in(journal);
  look(&ledger, 0, 0, 0, NOWHERE);
  look(&ledger, 300, 100, 200, NOWHERE);
  ledger_split_backlog(&ledger, (Switches){.preempted = 50});
  look(&ledger, 310, 101, 200, FIRST_CALL);
  look(&ledger, 800, 101, 200, FIRST_CALL);
  look(&ledger, 840, 102, 230, NOWHERE);
  ledger_close(&ledger);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, NOWHERE, PREEMPTED), 200, 0.01);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, FIRST_CALL, BLOCKED), 508, 0.01);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, FIRST_CALL, WOKEN), 30, 0.01);
}
END_TEST

START_TEST(a_woken_thread_that_gets_no_cpu_is_not_blocked) {
  g_autoptr(Journal) journal = journal_new(ROOMY);
  Ledger ledger = ledger_in(journal);
  look(&ledger, 0, 0, 0, NOWHERE);
  for (int time = 10; time <= 500; time += 10)
    look(&ledger, time, 10, 0, FIRST_CALL);
  look(&ledger, 510, 11, 400, NOWHERE);
  ledger_close(&ledger);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, FIRST_CALL, BLOCKED), 99, 0.01);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, FIRST_CALL, WOKEN), 400, 0.01);
}
END_TEST

START_TEST(a_wait_for_a_cpu_that_outlasts_the_recording_counts) {
  g_autoptr(Journal) journal = journal_new(ROOMY);
  Ledger ledger = ledger_in(journal);
  for (int time = 0; time <= 300; time += 10)
    look(&ledger, time, 5, 0, NOWHERE);
  ledger_close(&ledger);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, NOWHERE, PREEMPTED), 300, 0.01);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, NOWHERE, ANY_KIND), 300, 0.01);
}
END_TEST

START_TEST(time_that_no_look_explains_is_on_no_line) {
  g_autoptr(Journal) journal = journal_new(ROOMY);
  Ledger ledger = ledger_in(journal);
  look(&ledger, 0, 0, 0, FIRST_CALL);
  look(&ledger, 1000, 10, 0, NOWHERE);
  ledger_close(&ledger);
  double explained = milliseconds_at(&ledger, FIRST_CALL, ANY_KIND);
  ck_assert_double_lt(explained, 60);
  ck_assert_double_eq_tol(explained + milliseconds_at(&ledger, NOWHERE, 1U << SPAN_UNEXPLAINED),
                          1000, 0.01);
}
END_TEST

START_TEST(wake_ups_that_no_look_saw_go_with_brief_waits) {
  g_autoptr(Journal) journal = journal_new(ROOMY);
  Ledger ledger = ledger_in(journal);
  look(&ledger, 0, 0, 0, NOWHERE);
  look(&ledger, 10, 1, 0, FIRST_CALL);
  look(&ledger, 100, 1, 0, FIRST_CALL);
  look(&ledger, 110, 2, 0, SECOND_CALL);
  look(&ledger, 162, 4, 50, NOWHERE);
  ledger_split_backlog(&ledger, (Switches){.blocked = 100});
  ledger_close(&ledger);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, FIRST_CALL, ANY_KIND), 99, 0.01);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, SECOND_CALL, BLOCKED), 9, 0.01);
  ck_assert_double_eq_tol(milliseconds_at(&ledger, SECOND_CALL, WOKEN), 50, 0.01);
}
END_TEST

/* A made-up thread, looked at about every millisecond. */
typedef struct {
  GRand *random;
  Ledger ledger;
  Schedule schedule;
  int64_t now_ns, due_ns, last_ns;
} Player;

/* Lets up to `longest_ns` pass, and returns how much did. */
static int64_t play(Player *player, int64_t longest_ns, uint64_t call, bool is_running) {
  int64_t length_ns = g_rand_int_range(player->random, 1, (gint32)longest_ns);
  for (; player->due_ns < player->now_ns + length_ns;
       player->due_ns += g_rand_int_range(player->random, 500000, 1500000)) {
    Look look = {player->due_ns, player->due_ns - player->last_ns, player->schedule};
    look.schedule.running_ns += is_running ? player->due_ns - player->now_ns : 0;
    book(&player->ledger, &look, call);
    player->last_ns = player->due_ns;
  }
  player->now_ns += length_ns;
  player->schedule.running_ns += is_running ? length_ns : 0;
  return length_ns;
}

static void queue_and_run(Player *player, int64_t longest_ns) {
  int64_t ready_ns = play(player, longest_ns, NOWHERE, false);
  player->schedule.ready_ns += ready_ns;
  player->schedule.turns++;
  play(player, longest_ns, NOWHERE, true);
}

/* With waits from far shorter than a look's interval to far longer, and a small journal. */
START_TEST(made_up_schedules_come_out_as_they_were) {
  enum { BUDGET = 500 };
  for (int64_t longest_ns = 100000; longest_ns < 200 * MILLISECOND_NS; longest_ns *= 4) {
    g_autoptr(Journal) journal = journal_new(BUDGET);
    g_autoptr(GRand) random = g_rand_new_with_seed(longest_ns);
    Player player = {.random = random, .ledger = ledger_in(journal)};
    double blocked[] = {0, 0, 0};
    while (player.now_ns < 20 * SECOND_NS) {
      queue_and_run(&player, longest_ns);
      uint64_t call = g_rand_int_range(random, 0, 4) ? FIRST_CALL : SECOND_CALL;
      blocked[call] += (double)play(&player, longest_ns, call, false) / MILLISECOND_NS;
    }
    queue_and_run(&player, longest_ns);
    player.due_ns = player.now_ns;
    play(&player, 2, NOWHERE, true);
    ledger_close(&player.ledger);
    double ready = 0, both = blocked[FIRST_CALL] + blocked[SECOND_CALL];
    for (uint64_t call = NOWHERE; call <= SECOND_CALL; call++) {
      ready += milliseconds_at(&player.ledger, call, WOKEN | PREEMPTED);
      ck_assert_double_eq_tol(milliseconds_at(&player.ledger, call, BLOCKED), blocked[call],
                              0.02 * both);
    }
    ck_assert_double_eq_tol(ready, (double)player.schedule.ready_ns / MILLISECOND_NS, 1);
    ck_assert_uint_le(journal->spans->len, BUDGET);
  }
}
END_TEST

static Id trace_at(Profile *profile, uint64_t address, Activity activity) {
  Location location = {.module = NO_ID, .address_kind = ADDRESS_ELF, .address = address};
  Id leaf = profile_add_location(profile, &location);
  Trace trace = {
      .locations = &leaf, .depth = 1, .thread = NO_ID, .labels = NO_ID, .activity = activity};
  return profile_add_trace(profile, &trace);
}

static void check_preemption(double sampled_share, double placed_share) {
  g_autoptr(Profile) profile = profile_new();
  Id wall = profile_add_metric(profile, METRIC_WALL, UNIT_NANOSECONDS);
  Preemption *preemption = preemption_new(NO_ID, sampled_share);
  preemption_add_wait(preemption, &(Event){NO_ID, 100, 200, {.weight = 80}});
  preemption_add_wait(preemption, &(Event){NO_ID, 800, 850, {.weight = 7}});
  const Event runs[] = {
      {1, 50, 50, {10, 1}}, {2, 110, 110, {15, 1}}, {3, 190, 190, {5, 1}}, {4, 900, 900, {10, 1}}};
  for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
    Event run = runs[i];
    run.trace = trace_at(profile, run.trace, ACTIVITY_RUNNING);
    preemption_add_run(preemption, &run);
  }
  preemption_share(preemption, profile, wall);
  preemption_free(preemption);
  const double shares[] = {0, 60, 20, 7};
  for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
    Id trace = trace_at(profile, i + 1, ACTIVITY_RUNNABLE);
    ck_assert_double_eq_tol(metric_value(profile_metric(profile, wall), trace).weight,
                            placed_share * shares[i], 1e-9);
  }
  double total = 0;
  for (Id id = 0; id < profile->traces->len; id++)
    total += metric_value(profile_metric(profile, wall), id).weight;
  ck_assert_double_eq_tol(total, 87, 1e-9);
}

START_TEST(preemption_goes_to_the_code_that_ran_then) {
  check_preemption(1, 1);
  check_preemption(0.95, 1);
  check_preemption(0.25, 0.25);
  check_preemption(0, 0);
}
END_TEST

/* The thread does a fifth of its work in trace 1, whose samples are light, and waits twice as long
 * as it runs. Every other wait has none of the heavy samples of trace 2. Later it hardly waits. */
START_TEST(light_samples_get_no_more_than_their_share_of_preemption) {
  enum { WAITS = 64, LENGTH = 15, CROWDED = WAITS * LENGTH };
  g_autoptr(Profile) profile = profile_new();
  Id wall = profile_add_metric(profile, METRIC_WALL, UNIT_NANOSECONDS);
  Id light = trace_at(profile, 1, ACTIVITY_RUNNING), heavy = trace_at(profile, 2, ACTIVITY_RUNNING);
  Preemption *preemption = preemption_new(NO_ID, 1);
  for (int64_t from = 0; from < CROWDED; from += LENGTH) {
    preemption_add_wait(preemption, &(Event){NO_ID, from + 2, from + LENGTH, {.weight = 10}});
    preemption_add_run(preemption, &(Event){light, from + 3, from + 3, {1, 1}});
    if (from / LENGTH % 2)
      preemption_add_run(preemption, &(Event){heavy, from + 4, from + 4, {8, 1}});
  }
  preemption_add_wait(preemption, &(Event){NO_ID, CROWDED, CROWDED + LENGTH, {.weight = 1}});
  preemption_add_run(
      preemption,
      &(Event){trace_at(profile, 3, ACTIVITY_RUNNING), CROWDED + 1, CROWDED + LENGTH, {14, 14}});
  preemption_share(preemption, profile, wall);
  preemption_free(preemption);
  Id crowded = trace_at(profile, 1, ACTIVITY_RUNNABLE),
     later = trace_at(profile, 3, ACTIVITY_RUNNABLE);
  const Metric *metric = profile_metric(profile, wall);
  ck_assert_double_eq_tol(metric_value(metric, crowded).weight, 2 * WAITS, 0.1 * WAITS);
  ck_assert_double_eq_tol(metric_value(metric, later).weight, 1, 1e-9);
}
END_TEST

UNIT_SUITE("ledger", light_samples_get_no_more_than_their_share_of_preemption,
           wake_ups_that_no_look_saw_go_with_brief_waits,
           looks_that_always_find_it_blocked_do_not_inflate_waiting,
           preemption_stays_off_the_blocking_call, time_that_no_look_explains_is_on_no_line,
           a_woken_thread_that_gets_no_cpu_is_not_blocked,
           a_wait_for_a_cpu_that_outlasts_the_recording_counts,
           made_up_schedules_come_out_as_they_were, preemption_goes_to_the_code_that_ran_then)
