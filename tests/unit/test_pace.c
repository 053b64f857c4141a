#include "analyze/pace.h"
#include "suites.h"

#include <math.h>

enum { RUNS = 5, TRIALS = 1000 };

/* The machine's loop takes from `slowest / 1.15` to `slowest`, and runs differ by 3% beside that.
 */
static GArray *make_runs(GRand *chance, double work, double slope, double slowest) {
  GArray *runs = g_array_new(FALSE, FALSE, sizeof(RunTotal));
  for (int i = 0; i < RUNS; i++) {
    double loop = slowest / g_rand_double_range(chance, 1, 1.15);
    double weight = work * pow(loop, slope) * g_rand_double_range(chance, 0.97, 1.03);
    g_array_append_vals(runs, &(RunTotal){.weight = weight, .pace = {10, 10 / loop}}, 1);
  }
  return runs;
}

static double sum_of(const GArray *runs) {
  double sum = 0;
  for (guint i = 0; i < runs->len; i++)
    sum += g_array_index(runs, RunTotal, i).weight;
  return sum;
}

START_TEST(the_change_in_work_lies_within_the_error_whatever_the_machine_does) {
  g_autoptr(GRand) chance = g_rand_new_with_seed(16);
  int covered = 0;
  double errors = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    double slope = g_rand_double_range(chance, 0, 1.6), work = trial % 2 ? 1.3 : 1;
    g_autoptr(GArray) base = make_runs(chance, 1, slope, g_rand_double_range(chance, 1, 1.3));
    g_autoptr(GArray) runs = make_runs(chance, work, slope, g_rand_double_range(chance, 1, 1.3));
    PaceEffect effect;
    ck_assert(find_pace_effect(runs, base, &effect));
    covered += fabs(log(sum_of(runs) / sum_of(base) / effect.factor / work)) < 2.365 * effect.error;
    errors += effect.error;
  }
  ck_assert_int_ge(covered, TRIALS * 93 / 100);
  ck_assert_double_lt(errors / TRIALS, 0.03);
}
END_TEST

START_TEST(one_run_without_a_pace_leaves_all_as_measured) {
  g_autoptr(GRand) chance = g_rand_new_with_seed(17);
  g_autoptr(GArray) base = make_runs(chance, 1, 1, 1), runs = make_runs(chance, 1, 1, 1.3);
  g_array_index(base, RunTotal, 2).pace = (Pace){0};
  ck_assert(!find_pace_effect(runs, base, &(PaceEffect){0}));
}
END_TEST

UNIT_SUITE("pace", the_change_in_work_lies_within_the_error_whatever_the_machine_does,
           one_run_without_a_pace_leaves_all_as_measured)
