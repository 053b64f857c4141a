/* --flat: one row for each function, in the manner of gprof's flat profile. */
#include "analyze/units.h"
#include "report/cells.h"
#include "report/overview.h"

#include <math.h>

enum { WIDE_SCREEN = 100, LONG_NAME = 32, WIDEST_NAME = 100 };

/* A narrow screen has no room for both long names and their files. */
static bool has_room_for_files(const Profile *profile, const GPtrArray *ranked, guint shown,
                               const Screen *screen) {
  for (guint i = 0; screen->width && screen->width < WIDE_SCREEN && i < shown; i++)
    if (strlen(code_name(profile, ((const Row *)ranked->pdata[i])->function, NO_ID)) > LONG_NAME)
      return false;
  return true;
}

/* A call can take less than the smallest unit. */
static char *per_call(const Metric *metric, double weight, int64_t calls) {
  double each = calls ? weight / (double)calls : 0;
  if (metric_is_time(metric) && each != 0 && fabs(each) < 1)
    return g_strdup_printf("%.2f ns", each);
  return calls ? format_weight(metric, each) : NULL;
}

static void add_call_cells(Table *table, const Totals *totals, const Row *row) {
  const Metric *metric = profile_shown_metric(totals->profile);
  double self = row->cost[MEASURE_SELF].weight, whole = row->cost[MEASURE_INCLUSIVE].weight;
  add_calls_cell(table, totals, row->calls);
  table_cell(table, "self/call", COLUMN_NUMBER, per_call(metric, self, row->calls));
  table_cell(table, "total/call", COLUMN_NUMBER, per_call(metric, whole, row->calls));
}

/* `cumulative` is the weight of this row and those above it, in the leading measure. */
static void add_cost_cells(Table *table, const Totals *totals, const Row *row, Measure first,
                           double cumulative) {
  const Tally *inclusive = &row->cost[MEASURE_INCLUSIVE];
  const char *title = totals->inclusive_is_estimate ? "est.incl." : "inclusive";
  if (totals->profile->has_base) {
    add_change_cells(table, totals, MEASURE_NAMES[first], &row->cost[first]);
    if (first != MEASURE_INCLUSIVE)
      table_cell(table, title, COLUMN_NUMBER, weight_text(totals, inclusive->weight));
    if (has_exact_calls(totals->profile))
      add_calls_cell(table, totals, row->calls);
    return;
  }
  add_weight_cells(table, totals, MEASURE_NAMES[first], &row->cost[first]);
  if (totals->profile->arcs->len > 0) {
    table_cell(table, title, COLUMN_NUMBER, weight_text(totals, inclusive->weight));
    add_call_cells(table, totals, row);
  } else {
    table_cell(table, "cumul.", COLUMN_NUMBER, share_text(totals, cumulative));
    add_weight_cells(table, totals, title, inclusive);
  }
}

void print_flat(const Profile *profile, const ViewOptions *options, FILE *out) {
  const Screen *screen = &options->screen;
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  Measure order = options->has_sort ? options->sort : MEASURE_SELF;
  Measure first = order == MEASURE_INCLUSIVE && !profile->has_base ? MEASURE_SELF : order;
  g_autoptr(GPtrArray) ranked = totals_rank(totals, totals->functions, order);
  g_autoptr(Table) table = table_new(screen);
  guint shown = shown_rows(options, ranked->len, false);
  bool shows_files = profile->files->len > 0 && has_room_for_files(profile, ranked, shown, screen);
  double cumulative = 0;
  for (guint i = 0; i < shown; i++) {
    const Row *row = ranked->pdata[i];
    cumulative += row->cost[first].weight;
    table_row(table, share_of(totals, row->cost[order].weight));
    add_cost_cells(table, totals, row, first, cumulative);
    table_name_cell(table, "function", "", code_name(profile, row->function, NO_ID), "");
    if (shows_files) {
      table_limit_column(table, WIDEST_NAME);
      table_cell(table, "file", COLUMN_PATH, function_place_text(profile, row));
    }
  }
  print_total(totals, screen, out);
  print_rows(table, shown, ranked->len, screen, out);
  print_nameless_functions(totals, options, out);
  fputc('\n', out);
  if (profile->has_base)
    print_change_legend(totals, screen, out);
  print_losses(totals, screen, out);
}
