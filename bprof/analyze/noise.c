#include "analyze/noise.h"

#include "bmon_format.h"

#include <math.h>

static bool is_of_heap(const Metric *metric) {
  static const char *const NAMES[] = {BMON_ALLOC_SPACE, BMON_ALLOC_OBJECTS, BMON_PEAK_SPACE,
                                      BMON_INUSE_SPACE, BMON_INUSE_OBJECTS, NULL};
  return g_strv_contains(NAMES, metric->name);
}

static double sum_of_runs(const GArray *runs) {
  double sum = 0;
  for (guint i = 0; i < runs->len; i++)
    sum += g_array_index(runs, RunTotal, i).weight;
  return sum;
}

/* A sampled peak is the highest of as many noisy readings as the heap was renewed, and the highest
 * of n is expected at most sqrt(2 ln n) standard errors up. */
static double find_peak_bias(const Profile *profile, const Metric *peak) {
  Id allocated = profile_find_metric(profile, BMON_ALLOC_SPACE);
  double renewals = allocated == NO_ID ? 1
                                       : sum_of_runs(profile_metric(profile, allocated)->runs) /
                                             sum_of_runs(peak->runs);
  return renewals > 1 && isfinite(renewals) ? sqrt(2 * log(renewals)) : 0;
}

static void pool_spread(const GArray *runs, double *squares, unsigned *freedom) {
  double mean = sum_of_runs(runs) / runs->len;
  if (runs->len < 2 || mean <= 0)
    return;
  for (guint i = 0; i < runs->len; i++)
    *squares += pow(g_array_index(runs, RunTotal, i).weight / mean - 1, 2);
  *freedom += runs->len - 1;
}

Noise noise_of(const Profile *profile) {
  const Metric *metric = profile_shown_metric(profile);
  Noise noise = {.heap_period = is_of_heap(metric) ? (double)metric->period : 0,
                 .is_in_bytes = g_str_equal(metric->unit, "bytes"),
                 .runs = MAX(metric->runs->len, 1),
                 .base_runs = MAX(metric->base_runs->len, 1),
                 .base_factor = profile->base_factor};
  if (noise.heap_period > 1 && g_str_equal(metric->name, BMON_PEAK_SPACE))
    noise.peak_bias = find_peak_bias(profile, metric);
  double squares = 0;
  pool_spread(metric->runs, &squares, &noise.freedom);
  pool_spread(metric->base_runs, &squares, &noise.freedom);
  noise.spread = noise.freedom ? sqrt(squares / noise.freedom) : 0;
  return noise;
}

/* Past the table, Fisher's expansion is good to a few thousandths. */
static double student_t(unsigned freedom, const double first[3], double z) {
  double n = freedom, z3 = z * z * z;
  return freedom <= 3
             ? first[MAX(freedom, 1) - 1]
             : z + (z3 + z) / (4 * n) + (5 * z3 * z * z + 16 * z3 + 3 * z) / (96 * n * n) +
                   (3 * z3 * z3 * z + 19 * z3 * z * z + 17 * z3 - 15 * z) / (384 * n * n * n);
}

double two_sided_t(unsigned freedom) {
  return student_t(freedom, (const double[]){12.706, 4.303, 3.182}, Z_95);
}

double one_sided_t(unsigned freedom) {
  return student_t(freedom, (const double[]){6.314, 2.920, 2.353}, 1.644854);
}

/* A sample of bytes varies by one period at most, however large its block: a large one is nearly
 * certain to be picked. A sample of small blocks stands for far more blocks than one of large. */
double heap_variance(const Noise *noise, const Tally *tally) {
  double samples = tally->samples + tally->base_samples * pow(noise->base_factor, 2);
  return noise->is_in_bytes ? samples * pow(noise->heap_period, 2) : tally->squares;
}

/* The score interval of a Poisson count, of equal samples that would vary as much. */
Interval heap_interval(const Noise *noise, const Tally *tally) {
  if (is_exact(noise))
    return (Interval){tally->weight, tally->weight};
  double variance = heap_variance(noise, tally);
  double unit = noise->is_in_bytes ? noise->heap_period : variance / MAX(tally->weight, 1);
  double centre = unit * Z_95 * Z_95 / 2, half = Z_95 * sqrt(variance + unit * centre / 2);
  double bias = noise->peak_bias * sqrt(variance);
  return (Interval){MAX(tally->weight + centre - half - bias, 0), tally->weight + centre + half};
}
