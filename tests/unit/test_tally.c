#include "analyze/tally.h"
#include "suites.h"

#include <math.h>

static double binomial(int hits, int samples, double share) {
  return exp(lgamma(samples + 1) - lgamma(hits + 1) - lgamma(samples - hits + 1) +
             hits * log(share) + (samples - hits) * log1p(-share));
}

/* Exactly: the chance that a run's interval holds the true share. */
static double coverage(double truth, int samples) {
  double covered = 0;
  for (int hits = 0; hits <= samples; hits++) {
    Interval interval = share_interval((double)hits / samples, samples);
    if (interval.low <= truth && truth <= interval.high)
      covered += binomial(hits, samples, truth);
  }
  return covered;
}

START_TEST(the_interval_has_its_textbook_width) {
  Interval interval = share_interval(0.557, 1000);
  ck_assert_double_eq_tol(interval.low, 0.5261, 0.0001);
  ck_assert_double_eq_tol(interval.high, 0.5875, 0.0001);
}
END_TEST

/* Counts are whole, so coverage swings around 95% from one share to the next. */
START_TEST(the_interval_covers_the_truth_95_times_in_100) {
  const int sizes[] = {100, 1000, 5000};
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
    double sum = 0;
    for (int percent = 1; percent < 100; percent++) {
      double covered = coverage(percent / 100.0, sizes[i]);
      ck_assert_double_gt(covered, 0.92);
      sum += covered;
    }
    ck_assert_double_eq_tol(sum / 99, 0.95, 0.003);
  }
}
END_TEST

static double draw(GRand *random, double share) {
  double hits = 0;
  for (int i = 0; i < 2000; i++)
    hits += g_rand_double(random) < share;
  return hits;
}

static int count_marks(double base_share, double share) {
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  int marks = 0;
  for (int trial = 0; trial < 1000; trial++) {
    double before = draw(random, base_share), after = draw(random, share);
    marks += difference_is_significant(
        &(Tally){1e6 * (after - before), after, 1e6 * before, before, 0}, &(Tally){0});
  }
  return marks;
}

START_TEST(noise_is_seldom_marked_and_a_real_change_nearly_always) {
  ck_assert_int_le(count_marks(0.05, 0.05), 60);
  ck_assert_int_ge(count_marks(0.05, 0.025), 970);
}
END_TEST

/* 8 ms at 1000 Hz is eight samples, and at 100 Hz as likely none as one. */
START_TEST(a_slow_rates_want_of_samples_is_no_change) {
  const Tally total = {.weight = 0, .samples = 100, .base_weight = 1e9, .base_samples = 1000};
  ck_assert(!difference_is_significant(&(Tally){-8e6, 0, 8e6, 8, 0}, &total));
  ck_assert(difference_is_significant(&(Tally){-80e6, 0, 80e6, 80, 0}, &total));
}
END_TEST

START_TEST(nothing_is_marked_without_sample_counts) {
  ck_assert(!difference_is_significant(&(Tally){.weight = 1e9, .base_weight = 1}, &(Tally){0}));
}
END_TEST

START_TEST(a_few_heavy_samples_of_blocks_keep_their_error_beside_many_light_ones) {
  Metric *metric = metric_new("alloc_objects", UNIT_COUNT);
  metric_add_to_sum(metric, 0, (Value){160000, 10});
  metric_add_to_sum(metric, 0, (Value){4800, 150});
  Value sum = metric_value(metric, 0);
  ck_assert_double_eq_tol(sum.weight * sum.weight / sum.samples,
                          10 * 16000. * 16000 + 150 * 32 * 32, 1);
  metric_free(metric);
}
END_TEST

UNIT_SUITE("tally", a_few_heavy_samples_of_blocks_keep_their_error_beside_many_light_ones,
           the_interval_has_its_textbook_width, the_interval_covers_the_truth_95_times_in_100,
           noise_is_seldom_marked_and_a_real_change_nearly_always,
           a_slow_rates_want_of_samples_is_no_change, nothing_is_marked_without_sample_counts)
