/* Runs the account on made-up schedules, whose true times are known. */
#include "model/metric.h"
#include "sigsafe/account.h"
#include "suites.h"

#include <stdlib.h>

#define US INT64_C(1000)
#define MS (1000 * US)
enum { TICK = 4 * MS, STEP = 20 * US, PARTS = 2 };

/* A made-up thread. It alternates between two parts; the second may run in the kernel. */
typedef struct {
  int64_t life_ns, part_ns[PARTS];
  bool second_is_kernel;
  int64_t timer_period_ns, task_period_ns;
  int task_signals_kept;   /* 1 in so many gets through the kernel's throttle */
  Stretch unseen, blocked; /* of its CPU time: no tick finds it, or it holds signals back */
} Schedule;

typedef struct {
  int64_t sampled[PARTS], truth[PARTS], lost[GAP_THROTTLED + 1], left_ns, heaviest_ns;
} Outcome;

static bool lies_in(Stretch stretch, int64_t ns) {
  return ns >= stretch.from_ns && ns < stretch.to_ns;
}

static void book(Outcome *outcome, int part, Charge charge) {
  ck_assert(charge.weight_ns >= 0 && charge.lost_ns >= 0);
  outcome->sampled[part] += charge.weight_ns;
  outcome->lost[charge.gap] += charge.lost_ns;
  outcome->heaviest_ns = MAX(outcome->heaviest_ns, charge.weight_ns);
}

static int64_t sum(const int64_t *values, size_t count) {
  return count ? values[0] + sum(values + 1, count - 1) : 0;
}

static int64_t accounted(const Outcome *outcome) {
  return sum(outcome->sampled, PARTS) + sum(outcome->lost, G_N_ELEMENTS(outcome->lost));
}

/* Adds one thread's life to `outcome`, and checks the invariant after every signal. */
static void live(const Schedule *plan, GRand *chance, Outcome *outcome) {
  Reading now = {0};
  Account account =
      account_open(plan->timer_period_ns, TICK, now, outcome->left_ns, g_rand_int(chance));
  int64_t next_task = account_use_task_clock(&account, plan->task_period_ns, g_rand_int(chance));
  int64_t next_tick = g_rand_int_range(chance, 1, TICK + 1),
          next_timer = account.timer_period_ns - account.phase_ns;
  int64_t before = accounted(outcome) + outcome->left_ns, expiries = 0;
  bool is_pending = false;
  while (now.cpu_ns < plan->life_ns) {
    int part = now.cpu_ns % (plan->part_ns[0] + plan->part_ns[1]) >= plan->part_ns[0];
    bool in_kernel = part && plan->second_is_kernel,
         is_blocked = lies_in(plan->blocked, now.cpu_ns);
    now.cpu_ns += STEP;
    outcome->truth[part] += STEP;
    if (plan->task_period_ns && now.cpu_ns >= next_task) {
      next_task += plan->task_period_ns;
      if (!in_kernel && !is_blocked && ++expiries % MAX(plan->task_signals_kept, 1) == 0)
        book(outcome, part, account_task_sample(&account, SPOT_USER));
    }
    if (now.cpu_ns >= next_tick) {
      next_tick += g_rand_int_range(chance, TICK - 200 * US, TICK + 200 * US);
      now.ticked_ns += lies_in(plan->unseen, now.cpu_ns) ? 0 : TICK;
      now.user_ticked_ns += lies_in(plan->unseen, now.cpu_ns) || in_kernel ? 0 : TICK;
    }
    for (; now.ticked_ns >= next_timer; next_timer += account.timer_period_ns)
      is_pending = true;
    if (!is_pending || is_blocked)
      continue;
    is_pending = false;
    book(outcome, part, account_tick(&account, now, in_kernel ? SPOT_KERNEL : SPOT_USER));
    ck_assert_int_eq(accounted(outcome) + account.owed_ns + account.inherited_ns,
                     before + now.cpu_ns);
    ck_assert_int_le(account.owed_ns, account_limit(&account));
  }
  book(outcome, 0, account_close(&account, now));
  outcome->left_ns = account.owed_ns + account.inherited_ns;
  ck_assert_int_eq(accounted(outcome) + outcome->left_ns, before + now.cpu_ns);
}

static Outcome run(Schedule plan, int threads) {
  g_autoptr(GRand) chance = g_rand_new_with_seed(7);
  Outcome outcome = {0};
  for (int i = 0; i < threads; i++)
    live(&plan, chance, &outcome);
  return outcome;
}

static void assert_fair(const Outcome *outcome, double tolerance) {
  double whole = (double)sum(outcome->truth, PARTS);
  for (int part = 0; part < PARTS; part++)
    ck_assert_double_eq_tol((double)outcome->sampled[part] / whole,
                            (double)outcome->truth[part] / whole, tolerance);
}

/* The timer alone at 100 Hz, alone at 1000 Hz, and beside a task clock. */
static const Schedule CLOCKS[] = {{.timer_period_ns = 10 * MS},
                                  {.timer_period_ns = MS},
                                  {.timer_period_ns = MS, .task_period_ns = 960 * US}};

START_TEST(user_and_kernel_time_keep_their_shares) {
  for (size_t i = 0; i < G_N_ELEMENTS(CLOCKS); i++) {
    Schedule plan = CLOCKS[i];
    plan.life_ns = 20000 * MS;
    plan.part_ns[0] = 1700 * US;
    plan.part_ns[1] = 620 * US;
    plan.second_is_kernel = true;
    Outcome outcome = run(plan, 1);
    assert_fair(&outcome, 0.025);
  }
}
END_TEST

START_TEST(threads_shorter_than_a_period_are_split_fairly) {
  for (size_t i = 0; i < G_N_ELEMENTS(CLOCKS); i++)
    for (int64_t half = 200 * US; half < 20 * MS; half *= 3) {
      Schedule plan = CLOCKS[i];
      plan.life_ns = 2 * half;
      plan.part_ns[0] = plan.part_ns[1] = half;
      Outcome outcome = run(plan, (int)(10000 * MS / half));
      assert_fair(&outcome, 0.035);
    }
}
END_TEST

START_TEST(a_throttled_task_clock_moves_no_time_into_the_kernel) {
  Outcome outcome = run((Schedule){.life_ns = 10000 * MS,
                                   .part_ns = {1100 * US, 200 * US},
                                   .second_is_kernel = true,
                                   .timer_period_ns = 100 * US,
                                   .task_period_ns = 100 * US,
                                   .task_signals_kept = 3},
                        1);
  assert_fair(&outcome, 0.03);
}
END_TEST

START_TEST(time_that_no_tick_saw_is_a_loss_and_on_no_later_line) {
  Outcome outcome = run((Schedule){.life_ns = 700 * MS,
                                   .part_ns = {500 * MS, 200 * MS},
                                   .timer_period_ns = 10 * MS,
                                   .unseen = {100 * MS, 500 * MS}},
                        1);
  ck_assert_int_lt(llabs(outcome.lost[GAP_BETWEEN_TICKS] - 400 * MS), 20 * MS);
  ck_assert_int_lt(llabs(outcome.sampled[1] - 200 * MS), 20 * MS);
}
END_TEST

START_TEST(a_signal_that_was_held_back_blames_no_line) {
  for (size_t i = 0; i < G_N_ELEMENTS(CLOCKS); i++) {
    Schedule plan = CLOCKS[i];
    plan.life_ns = 500 * MS;
    plan.part_ns[0] = 300 * MS;
    plan.part_ns[1] = 200 * MS;
    plan.blocked = (Stretch){100 * MS, 300 * MS};
    Outcome outcome = run(plan, 1);
    ck_assert_int_lt(llabs(outcome.lost[GAP_BLOCKED] - 200 * MS), 15 * MS);
    ck_assert_int_lt(outcome.heaviest_ns, 15 * MS);
  }
}
END_TEST

/* The kernel gives a whole tick to the thread that it finds, however little that has run. */
START_TEST(a_thread_that_gets_more_ticks_than_its_due_keeps_no_more_time) {
  Reading now = {0};
  Account account = account_open(10 * MS, TICK, now, 0, 0);
  int64_t sampled = 0;
  for (int i = 0; i < 100; i++) {
    now = (Reading){now.cpu_ns + 7 * MS, now.ticked_ns + 10 * MS, now.user_ticked_ns + 10 * MS};
    sampled += account_tick(&account, now, SPOT_USER).weight_ns;
  }
  ck_assert_int_eq(sampled, now.cpu_ns);
}
END_TEST

UNIT_SUITE("account", user_and_kernel_time_keep_their_shares,
           threads_shorter_than_a_period_are_split_fairly,
           a_throttled_task_clock_moves_no_time_into_the_kernel,
           time_that_no_tick_saw_is_a_loss_and_on_no_later_line,
           a_signal_that_was_held_back_blames_no_line,
           a_thread_that_gets_more_ticks_than_its_due_keeps_no_more_time)
