#include "report/lines.h"

#include "analyze/recording.h"
#include "analyze/start_up.h"
#include "analyze/why.h"
#include "base/text.h"
#include "report/cells.h"
#include "report/line_text.h"
#include "report/overview.h"

/* On a narrower screen, a column of function names would crowd out the source text. */
enum { WIDE_SCREEN = 120, WIDEST_NAME = 40 };

typedef struct {
  const Totals *totals;
  const Totals *running; /* the CPU part of wall time, or NULL */
  Measure first;         /* the leading columns; inclusive time follows */
  bool is_wide;
  LineTexts *texts;
  Table *table;
  const Split *splits; /* by row, or NULL where the profile does not say why threads waited */
  const GArray *whys;  /* by row, or NULL for no such column */
} LineTable;

/* The interval is lopsided near 0% and 100%; its longer side covers both. */
static void add_error_cell(const LineTable *lines, const Tally *tally) {
  if (!has_intervals(lines->totals) || is_exact(&lines->totals->noise))
    return;
  double share = share_of(lines->totals, tally->weight);
  Interval interval = interval_of_share(lines->totals, tally);
  double error = MAX(share - interval.low, interval.high - share);
  table_cell(lines->table, "+/-", COLUMN_NUMBER, g_strdup_printf("%.1f", 100 * error));
}

static void add_waiting_cell(const LineTable *lines, const Row *row) {
  Id position = line_row_id(lines->totals, row);
  double running = g_array_index(lines->running->lines, Row, position).cost[lines->first].weight;
  table_cell(lines->table, "waiting", COLUMN_NUMBER,
             weight_text(lines->totals, row->cost[lines->first].weight - running));
}

static void add_cost_cells(const LineTable *lines, const Row *row) {
  const Tally *first = &row->cost[lines->first], *inclusive = &row->cost[MEASURE_INCLUSIVE];
  if (lines->totals->profile->has_base) {
    add_change_cells(lines->table, lines->totals, MEASURE_NAMES[lines->first], first);
  } else {
    add_weight_cells(lines->table, lines->totals, MEASURE_NAMES[lines->first], first);
    add_error_cell(lines, first);
  }
  /* A narrow screen has no room for both the sum and its two parts. */
  if (lines->running && (!lines->splits || lines->is_wide))
    add_waiting_cell(lines, row);
  if (lines->splits)
    add_split_cells(lines->table, lines->totals, &lines->splits[line_row_id(lines->totals, row)]);
  if (has_exact_calls(lines->totals->profile))
    add_calls_cell(lines->table, lines->totals, row->calls);
  if (lines->first == MEASURE_INCLUSIVE)
    return;
  table_cell(lines->table, "incl.", COLUMN_NUMBER, share_text(lines->totals, inclusive->weight));
  add_error_cell(lines, inclusive);
}

static const Why *why_of(const GArray *whys, const Totals *totals, const Row *row) {
  return &g_array_index(whys, Why, line_row_id(totals, row));
}

static void add_place_cells(const LineTable *lines, const Row *row) {
  const Profile *profile = lines->totals->profile;
  const char *function = code_name(profile, row->function, row->location);
  char *place = place_text(profile, row);
  const char *module = profile_function(profile, row->function)->module_name;
  if (lines->whys)
    table_cell(lines->table, "why", COLUMN_TEXT,
               why_words(why_of(lines->whys, lines->totals, row)));
  table_cell(lines->table, "line", COLUMN_PATH, place ? place : g_strdup(module));
  if (lines->is_wide) {
    table_name_cell(lines->table, "function", "", function, "");
    table_limit_column(lines->table, WIDEST_NAME);
  }
  char *text = line_text(lines->texts, row);
  const char *excuse = row->file == NO_ID || row->line ? ""
                       : profile->has_base             ? "(no line, or removed) "
                                                       : "(no line) ";
  if (text)
    table_cell(lines->table, "source", COLUMN_TEXT, text);
  else
    table_name_cell(lines->table, "source", excuse, lines->is_wide ? "" : function, "");
}

/* Ranked by own time, other people's lines come last and have none: no first screen needs them. */
static guint count_worth_showing(const Totals *totals, const GPtrArray *ranked, Measure order) {
  guint count = 0;
  while (count < ranked->len && row_is_yours(totals->profile, ranked->pdata[count]))
    count++;
  return order == MEASURE_OWN && count > 0 ? count : ranked->len;
}

/* Unasked, the column shows only where it has something to say. */
static GArray *find_whys(const LineTable *lines, const GPtrArray *ranked, guint shown,
                         WhyColumn column) {
  const Totals *totals = lines->totals;
  if (column == WHY_NEVER ||
      (column == WHY_IF_KNOWN && !metric_is_time(profile_shown_metric(totals->profile))))
    return NULL;
  g_autoptr(GArray) whys =
      whys_new(totals, lines->first == MEASURE_SELF ? MEASURE_SELF : MEASURE_OWN);
  bool is_shown = column == WHY_ALWAYS;
  for (guint i = 0; i < shown; i++)
    is_shown |= why_is_known(why_of(whys, totals, ranked->pdata[i]));
  return is_shown ? g_steal_pointer(&whys) : NULL;
}

static void print_outside(const Totals *totals, const Screen *screen, FILE *out) {
  g_autofree char *weight = weight_text(totals, totals->outside.weight);
  g_autofree char *share = share_text(totals, totals->outside.weight);
  print_prose(screen, out, "Outside your sources: %s (%s); --lines --sort=self shows where.",
              weight, share);
}

static void print_legend(const Totals *totals, Measure order, const Screen *screen, FILE *out) {
  bool has_outside = totals->outside.weight != 0 && order == MEASURE_OWN;
  if (totals->profile->has_base || !is_exact(&totals->noise) || has_outside)
    fputc('\n', out);
  if (totals->profile->has_base)
    print_change_legend(totals, screen, out);
  else if (has_intervals(totals) && !is_exact(&totals->noise))
    print_prose(screen, out, "+/- is the 95%% sampling error (%s interval), in points.",
                totals->noise.heap_period ? "Poisson" : "Wilson");
  if (has_outside)
    print_outside(totals, screen, out);
}

void print_hot_lines(const Totals *totals, const ViewOptions *options, WhyColumn why, FILE *out) {
  const Screen *screen = &options->screen;
  Measure order = line_order(totals, options);
  Profile running_profile;
  g_autoptr(Totals) running = running_part_of(totals->profile, &running_profile)
                                  ? totals_new(&running_profile, TOTALS_BY_LINE_TOO)
                                  : NULL;
  g_autoptr(LineTexts) texts = line_texts_new(totals->profile);
  g_autoptr(Table) table = table_new(screen);
  LineTable lines = {totals, running, order, !screen->width || screen->width >= WIDE_SCREEN,
                     texts,  table,   NULL,  NULL};
  if (!totals->profile->has_base)
    lines.first = line_measure(totals, options);
  g_autofree Split *splits = waiting_is_split(totals->profile) && lines.first != MEASURE_INCLUSIVE
                                 ? split_by_line(totals, lines.first)
                                 : NULL;
  lines.splits = splits;

  g_autoptr(GPtrArray) ranked = totals_rank(totals, totals->lines, order);
  guint passed_over = order == MEASURE_INCLUSIVE && options->rows != ALL_ROWS
                          ? drop_start_up_lines(totals, ranked)
                          : 0;
  guint worth =
      options->rows == ALL_ROWS ? ranked->len : count_worth_showing(totals, ranked, order);
  guint shown = shown_rows(options, worth, false);
  g_autoptr(GArray) whys = find_whys(&lines, ranked, shown, why);
  lines.whys = whys;
  for (guint i = 0; i < shown; i++) {
    const Row *row = ranked->pdata[i];
    table_row(table, share_of(totals, row->cost[order].weight));
    add_cost_cells(&lines, row);
    add_place_cells(&lines, row);
  }
  print_total(totals, screen, out);
  print_rows(table, shown, worth, screen, out);
  if (passed_over > 0)
    print_prose(screen, out,
                "%u start-up line%s, which the stacks only pass through, left out; -n 0 shows all.",
                passed_over, plural(passed_over));
  if (order == MEASURE_SELF)
    print_nameless_functions(totals, options, out);
  if (shown > 0)
    print_legend(totals, order, screen, out);
  if (whys && !profile_allows(totals->profile, CORRECTION_STALLS))
    print_prose(screen, out,
                "Addresses are as sampled, so a line and its reason may be those of the "
                "instruction after the slow one.");
  print_losses(totals, screen, out);
}

void print_few_lines(const Totals *totals, Measure order, const char *title, guint count,
                     const Screen *screen, FILE *out) {
  g_autoptr(LineTexts) texts = line_texts_new(totals->profile);
  g_autoptr(Table) table = table_new(screen);
  LineTable lines = {totals, NULL,  order, !screen->width || screen->width >= WIDE_SCREEN,
                     texts,  table, NULL,  NULL};
  g_autoptr(GPtrArray) ranked = totals_rank(totals, totals->lines, order);
  for (guint i = 0; i < MIN(count, ranked->len); i++) {
    const Row *row = ranked->pdata[i];
    if (row->cost[order].weight == 0)
      break;
    table_row(table, share_of(totals, row->cost[order].weight));
    add_cost_cells(&lines, row);
    add_place_cells(&lines, row);
  }
  g_autofree char *total = describe_total(totals);
  fputc('\n', out);
  print_prose(screen, out, "%s (--metric=%s): %s%s.", title,
              profile_shown_metric(totals->profile)->name, total,
              totals->profile->has_base ? " against the base" : "");
  table_print(table, out);
  if (order == MEASURE_OWN && totals->outside.weight != 0)
    print_outside(totals, screen, out);
}

void print_lines(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_LINE_TOO);
  print_hot_lines(totals, options, options->shows_why ? WHY_ALWAYS : WHY_NEVER, out);
}
