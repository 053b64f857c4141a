#include "report/verdict.h"

#include "analyze/pace.h"
#include "analyze/units.h"
#include "base/errors.h"
#include "report/cells.h"
#include "report/line_text.h"
#include "report/overview.h"

#include <math.h>

enum { NAMED_LINES = 5 };

/* As a part of the base. A run's total holds its own sampling error, so where totals have a spread,
 * that is all the error there is. The question has one side: has it risen? */
static double error_of_rise(const Totals *totals, double ratio) {
  const Noise *noise = &totals->noise;
  bool is_whole = profile_shown_metric(totals->profile)->left_out == 0;
  if (noise->freedom > 0 && is_whole)
    return one_sided_t(noise->freedom) * noise->spread *
           hypot(ratio / sqrt(noise->runs), 1 / sqrt(noise->base_runs));
  double error = change_error(totals, &totals->total);
  return isnan(error) ? 0 : error / totals->total.base_weight;
}

/* This interval is lopsided, and only its side that faces the limit matters. */
static double paced_error(const PaceEffect *pace, double ratio, bool is_above_limit) {
  double reach = one_sided_t(pace->freedom) * pace->error;
  return ratio * fabs(expm1(is_above_limit ? -reach : reach));
}

static void print_grown_lines(const Totals *totals, const Screen *screen, FILE *out) {
  Measure measure = line_order(totals, &(ViewOptions){0});
  g_autoptr(GPtrArray) ranked = totals_rank(totals, totals->lines, measure);
  g_autoptr(LineTexts) texts = line_texts_new(totals->profile);
  g_autoptr(Table) table = table_new(screen);
  for (guint i = 0, named = 0; i < ranked->len && named < NAMED_LINES; i++) {
    const Row *row = ranked->pdata[i];
    const Tally *cost = &row->cost[measure];
    if (cost->weight <= 0 || (named > 0 && (!change_is_significant(totals, cost) ||
                                            share_of(totals, cost->weight) < 0.005)))
      continue;
    named++;
    table_row(table, share_of(totals, cost->weight));
    add_weight_cells(table, totals, "grew by", cost);
    table_cell(table, "line", COLUMN_PATH, place_text(totals->profile, row));
    table_name_cell(table, "function", "", code_name(totals->profile, row->function, row->location),
                    "");
    table_cell(table, "source", COLUMN_TEXT, line_text(texts, row));
  }
  table_print(table, out);
}

static char *describe_pace(const PaceEffect *pace) {
  return g_strdup_printf(", on a machine that ran %.1f%% %s. At an equal pace, that",
                         100 * fabs(pace->slowdown - 1), pace->slowdown < 1 ? "faster" : "slower");
}

bool print_verdict(const Profile *profile, double limit_percent, const Screen *screen, FILE *out,
                   bool *is_regression, GError **error) {
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_LINE_TOO);
  const Metric *metric = profile_shown_metric(profile);
  /* What went unsampled is a cost too, but no filter can tell whose. */
  bool is_whole = metric->left_out == 0;
  double before = totals->total.base_weight + (is_whole ? metric->base_unsampled : 0);
  double after =
      totals->total.base_weight + totals->total.weight + (is_whole ? metric->unsampled : 0);
  if (before <= 0 || (after <= 0 && metric_holds_cpu_time(metric)))
    return fail(error,
                "--fail-above has nothing to compare, as %s has no %s; record a longer run, or "
                "loosen the filters",
                before <= 0 ? "the base" : profile_name(profile), metric->name);
  PaceEffect pace;
  bool is_paced = is_whole && find_pace_effect(metric->runs, metric->base_runs, &pace);
  double ratio = after / before / (is_paced ? pace.factor : 1), rise = 100 * (ratio - 1);
  double margin = 100 * (is_paced ? paced_error(&pace, ratio, rise > limit_percent)
                                  : error_of_rise(totals, ratio));
  g_autofree char *allowance = is_paced ? describe_pace(&pace) : g_strdup(", which");
  *is_regression = rise - margin > limit_percent;
  bool is_open = !*is_regression && rise + margin > limit_percent;
  g_autofree char *what = describe_metric(metric);
  g_autofree char *old = format_weight(metric, before / totals->noise.runs);
  g_autofree char *new = format_weight(metric, after / totals->noise.runs);
  print_prose(
      screen, out,
      "%s: a run's %s went from %s to %s%s is %+.1f%% +/- %.1f against a limit of %g%%.%s%s",
      *is_regression ? "Regression"
      : is_open      ? "No verdict"
                     : "No regression",
      what, old, new, allowance, rise, margin, limit_percent,
      is_open ? " The noise allows either answer; use more or longer runs, or a quieter machine."
              : "",
      totals->noise.freedom || is_exact(&totals->noise)
          ? ""
          : " The error leaves out how runs differ; --repeat=5 takes that in.");
  if (*is_regression)
    print_grown_lines(totals, screen, out);
  return true;
}
