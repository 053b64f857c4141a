/* --list: a function's source with its costs. */
#include "analyze/choice.h"
#include "analyze/why.h"
#include "base/text.h"
#include "report/cells.h"
#include "report/json.h"
#include "report/line_text.h"
#include "report/overview.h"

typedef struct {
  Totals *totals;
  GArray *whys[MEASURE_INCLUSIVE];
  LineRange *ranges;
  LineTexts *texts;
} Lister;

/* A line of the listing. One with no samples has no Why. */
typedef struct {
  Row row;
  Measure measure; /* own in the user's functions, else self */
  const Why *why;
} ListedLine;

static Lister lister_of(const Profile *profile) {
  Totals *totals = totals_new(profile, TOTALS_BY_LINE_TOO);
  return (Lister){.totals = totals,
                  .whys = {whys_new(totals, MEASURE_SELF), whys_new(totals, MEASURE_OWN)},
                  .ranges = line_ranges_of_functions(profile),
                  .texts = line_texts_new(profile)};
}

static void lister_clear(Lister *lister) {
  line_texts_free(lister->texts);
  g_free(lister->ranges);
  g_array_unref(lister->whys[MEASURE_SELF]);
  g_array_unref(lister->whys[MEASURE_OWN]);
  totals_free(lister->totals);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lister, lister_clear)

/* Lines without text are listed only where they have a cost, as a range may be any length. */
static void add_source_lines(const Lister *lister, Id function, Measure measure, GArray *lines) {
  LineRange range = lister->ranges[function];
  Row row = {.function = function,
             .file = profile_function(lister->totals->profile, function)->file,
             .location = NO_ID};
  for (row.line = range.first; row.line && row.line <= range.last; row.line++) {
    g_autofree char *text = line_text(lister->texts, &row);
    if (!text)
      break;
    g_array_append_vals(lines, &(ListedLine){row, measure, NULL}, 1);
  }
}

static int lower_line_first(const void *left, const void *right) {
  const Row *a = left, *b = right;
  return a->file != b->file ? (a->file > b->file) - (a->file < b->file)
                            : (a->line > b->line) - (a->line < b->line);
}

/* The function's lines, and behind them whatever else it has a cost on: another file, or no line.
 */
static GArray *list_function(const Lister *lister, Id function, const ViewOptions *options) {
  const Totals *totals = lister->totals;
  const Row *whole = &g_array_index(totals->functions, Row, function);
  Measure measure =
      row_is_yours(totals->profile, whole) ? line_measure(totals, options) : MEASURE_SELF;
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(ListedLine));
  g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(ListedLine));
  add_source_lines(lister, function, measure, lines);
  for (Id id = 0; id < totals->lines->len; id++) {
    ListedLine line = {g_array_index(totals->lines, Row, id), measure,
                       &g_array_index(lister->whys[measure], Why, id)};
    uint32_t index = line.row.line - lister->ranges[function].first;
    if (tally_is_empty(&line.row.cost[MEASURE_INCLUSIVE]) && !line.row.calls)
      continue;
    if (line.row.file == whole->file && index < lines->len)
      g_array_index(lines, ListedLine, index) = line;
    else if (line.row.function == function)
      g_array_append_val(others, line);
  }
  g_array_sort(others, lower_line_first);
  return g_array_append_vals(lines, others->data, others->len);
}

static void add_line(const Lister *lister, const ListedLine *line, Id file, Table *table) {
  const Totals *totals = lister->totals;
  const Row *row = &line->row;
  const Tally *cost = &row->cost[line->measure], *inclusive = &row->cost[MEASURE_INCLUSIVE];
  table_row(table, share_of(totals, cost->weight));
  add_weight_cells(table, totals, MEASURE_NAMES[line->measure], tally_is_empty(cost) ? NULL : cost);
  table_cell(table, "incl.", COLUMN_NUMBER,
             line->why ? share_text(totals, inclusive->weight) : NULL);
  if (has_exact_calls(totals->profile))
    add_calls_cell(table, totals, row->calls);
  table_cell(table, "why", COLUMN_TEXT, line->why ? why_words(line->why) : NULL);
  table_cell(table, "line", COLUMN_NUMBER,
             row->file == file && row->line ? g_strdup_printf("%u", row->line) : NULL);
  g_autofree char *text = indented_line_text(lister->texts, row);
  g_autofree char *place = row->file == file ? NULL : place_text(totals->profile, row);
  const char *shown = text
                          ?: row->line ? ""
                         : row->location == NO_ID
                             ? "(no line)"
                             : code_name(totals->profile, row->function, row->location);
  table_cell(table, "source", COLUMN_TEXT,
             place ? g_strconcat(place, "  ", shown, NULL) : g_strdup(shown));
}

static guint count_twins(const Totals *totals, Id function) {
  guint count = 0;
  for (Id id = 0; id < totals->functions->len; id++)
    count += id != function && share_their_source(totals->profile, id, function) &&
             !tally_is_empty(&g_array_index(totals->functions, Row, id).cost[MEASURE_INCLUSIVE]);
  return count;
}

static bool is_listed_already(const Profile *profile, const GArray *functions, guint position) {
  for (guint i = 0; i < position; i++)
    if (share_their_source(profile, g_array_index(functions, Id, i),
                           g_array_index(functions, Id, position)))
      return true;
  return false;
}

static void print_function(const Lister *lister, Id function, const ViewOptions *options,
                           FILE *out) {
  const Totals *totals = lister->totals;
  const Row *whole = &g_array_index(totals->functions, Row, function);
  g_autoptr(GArray) lines = list_function(lister, function, options);
  g_autoptr(Table) table = table_new(&options->screen);
  for (guint i = 0; i < lines->len; i++)
    add_line(lister, &g_array_index(lines, ListedLine, i), whole->file, table);
  g_autofree char *place = function_place_text(totals->profile, whole);
  g_autofree char *weight = weight_text(totals, whole->cost[MEASURE_INCLUSIVE].weight);
  g_autofree char *share = share_text(totals, whole->cost[MEASURE_INCLUSIVE].weight);
  fputc('\n', out);
  print_prose(&options->screen, out, "%s (%s): %s with all that it calls (%s).",
              code_name(totals->profile, function, NO_ID), place ?: "no file", weight, share);
  guint twins = count_twins(totals, function);
  if (twins > 0)
    print_prose(&options->screen, out,
                "The lines' costs include those of %u more function%s compiled from them, which "
                "--asm shows apart.",
                twins, plural(twins));
  if (whole->file == NO_ID)
    print_prose(&options->screen, out, "It has no source lines; compile it with -g, or see --asm.");
  else if (!profile_file(totals->profile, whole->file)->is_found)
    print_prose(&options->screen, out, "Its source is not here; --source-map says where it went.");
  table_print(table, out);
}

void print_function_source(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_auto(Lister) lister = lister_of(profile);
  print_total(lister.totals, &options->screen, out);
  guint shown = shown_functions(options, false);
  for (guint i = 0; i < shown; i++)
    if (!is_listed_already(profile, options->functions, i))
      print_function(&lister, g_array_index(options->functions, Id, i), options, out);
  fputc('\n', out);
  print_more_functions(options, shown, out);
  print_losses(lister.totals, &options->screen, out);
}

typedef struct {
  const Lister *lister;
  const GArray *lines;
} ListedLines;

static json_t *source_row(guint position, void *data) {
  const ListedLines *all = data;
  const ListedLine *line = &g_array_index(all->lines, ListedLine, position);
  json_t *object = json_named_row(all->lister->totals->profile, &line->row);
  for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
    json_set_number(object, MEASURE_NAMES[measure], line->row.cost[measure].weight);
  if (line->why)
    json_set_why(object, line->why);
  g_autofree char *text = indented_line_text(all->lister->texts, &line->row);
  json_set_text(object, "text", text);
  return object;
}

void json_function_source(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_auto(Lister) lister = lister_of(profile);
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(ListedLine));
  for (guint i = 0; i < shown_functions(options, true); i++) {
    if (is_listed_already(profile, options->functions, i))
      continue;
    g_autoptr(GArray) lines =
        list_function(&lister, g_array_index(options->functions, Id, i), options);
    g_array_append_vals(all, lines->data, lines->len);
  }
  json_print(json_heading(lister.totals), all->len, source_row, &(ListedLines){&lister, all}, out);
}
