/* In logarithms, a run's time is a level of its side, plus a slope times the time of the probing
 * loop, plus noise. Programs differ in that slope, so it is fitted to the runs within each side.
 * Where those all had one pace they say nothing of it, and a vague belief stands in, with its
 * error. */
#include "analyze/pace.h"

#include <math.h>

/* We measured 0.5 for sorting, 0.9 for compression and 1.2 for a parser. Waiting for memory has 0.
 */
static const double USUAL_SLOPE = 0.8, SLOPE_SPREAD = 0.5;
/* No clock is better than this. */
static const double LEAST_NOISE = 1e-4;

/* x is the loop's time and y the run's. The sums are of distances from their means. */
typedef struct {
  double mean_x, xx, xy, yy;
} Moments;

static bool find_moments(const GArray *runs, Moments *moments) {
  double mean_y = 0;
  *moments = (Moments){0};
  for (guint i = 0; i < runs->len; i++) {
    const RunTotal *run = &g_array_index(runs, RunTotal, i);
    if (run->weight <= 0 || pace_mean(run->pace) <= 0)
      return false;
    moments->mean_x -= log(pace_mean(run->pace)) / runs->len;
    mean_y += log(run->weight) / runs->len;
  }
  for (guint i = 0; i < runs->len; i++) {
    const RunTotal *run = &g_array_index(runs, RunTotal, i);
    double x = -log(pace_mean(run->pace)) - moments->mean_x, y = log(run->weight) - mean_y;
    moments->xx += x * x;
    moments->xy += x * y;
    moments->yy += y * y;
  }
  return runs->len > 0;
}

bool find_pace_effect(const GArray *runs, const GArray *base_runs, PaceEffect *effect) {
  enum { FITTED = 3, LEAST_FREEDOM = 3 }; /* two levels and a slope */
  Moments now, base;
  if (runs->len + base_runs->len < FITTED + LEAST_FREEDOM || !find_moments(runs, &now) ||
      !find_moments(base_runs, &base))
    return false;
  unsigned freedom = runs->len + base_runs->len - FITTED;
  double xx = now.xx + base.xx, xy = now.xy + base.xy, yy = now.yy + base.yy;
  double variance = MAX((yy - (xx > 0 ? xy * xy / xx : 0)) / freedom, LEAST_NOISE * LEAST_NOISE);
  double belief = 1 / (SLOPE_SPREAD * SLOPE_SPREAD), precision = xx / variance + belief;
  double slope = (xy / variance + USUAL_SLOPE * belief) / precision;
  double shift = now.mean_x - base.mean_x;
  *effect = (PaceEffect){
      .slowdown = exp(shift),
      .factor = exp(slope * shift),
      .error = sqrt(variance / runs->len + variance / base_runs->len + shift * shift / precision),
      .freedom = freedom};
  return true;
}
