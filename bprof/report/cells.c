#include "report/cells.h"

#include "analyze/nameless.h"
#include "analyze/units.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

enum { DEFAULT_TEXT_ROWS = 20, DEFAULT_FUNCTIONS = 3 };

const char *const MEASURE_NAMES[MEASURE_COUNT] = {"self", "own", "inclusive"};

guint shown_rows(const ViewOptions *options, guint available, bool is_json) {
  if (options->rows == DEFAULT_ROWS)
    return is_json ? available : MIN(available, DEFAULT_TEXT_ROWS);
  return options->rows == ALL_ROWS ? available : MIN(available, (guint)options->rows);
}

guint shown_functions(const ViewOptions *options, bool is_json) {
  guint shown = shown_rows(options, options->functions->len, is_json);
  return options->rows == DEFAULT_ROWS && !is_json ? MIN(shown, DEFAULT_FUNCTIONS) : shown;
}

void print_more_functions(const ViewOptions *options, guint shown, FILE *out) {
  guint more = options->functions->len - shown;
  if (more > 0)
    print_prose(&options->screen, out, "%u more function%s; -n 0 shows all.", more, plural(more));
}

Measure line_order(const Totals *totals, const ViewOptions *options) {
  if (options->has_sort)
    return options->sort;
  return totals_have_own(totals) ? MEASURE_OWN : MEASURE_SELF;
}

Measure line_measure(const Totals *totals, const ViewOptions *options) {
  Measure order = line_order(totals, options);
  return order == MEASURE_INCLUSIVE ? line_order(totals, &(ViewOptions){0}) : order;
}

double share_of(const Totals *totals, double weight) {
  return totals->scale > 0 ? weight / totals->scale : 0;
}

bool has_intervals(const Totals *totals) {
  return totals->total.samples > 0 && !totals->profile->has_base &&
         totals->scale == totals->total.weight;
}

static const char *sign_of(const Totals *totals, double weight) {
  return totals->profile->has_base && weight > 0 ? "+" : "";
}

char *weight_text(const Totals *totals, double weight) {
  g_autofree char *text = format_weight(profile_shown_metric(totals->profile), weight);
  return g_strconcat(sign_of(totals, weight), text, NULL);
}

char *share_text(const Totals *totals, double weight) {
  return g_strdup_printf("%s%.1f%%", sign_of(totals, weight), 100 * share_of(totals, weight));
}

void add_weight_cells(Table *table, const Totals *totals, const char *title, const Tally *tally) {
  table_cell(table, title, COLUMN_NUMBER, tally ? weight_text(totals, tally->weight) : NULL);
  table_cell(table, "%", COLUMN_NUMBER, tally ? share_text(totals, tally->weight) : NULL);
}

void add_calls_cell(Table *table, const Totals *totals, int64_t calls) {
  const char *sign = totals->profile->has_stacks ? sign_of(totals, (double)calls) : "";
  table_cell(table, "calls", COLUMN_NUMBER,
             calls ? g_strdup_printf("%s%" PRId64, sign, calls) : NULL);
}

void add_split_cells(Table *table, const Totals *totals, const Split *split) {
  table_cell(table, "runnable", COLUMN_NUMBER, weight_text(totals, split->runnable));
  table_cell(table, "blocked", COLUMN_NUMBER, weight_text(totals, split->blocked));
  table_cell(table, "in", COLUMN_NUMBER, g_strdup(split->system_call));
}

void add_change_cells(Table *table, const Totals *totals, const char *title, const Tally *tally) {
  const Metric *metric = profile_shown_metric(totals->profile);
  double error = change_error(totals, tally);
  table_cell(table, "base", COLUMN_NUMBER, format_weight(metric, tally->base_weight));
  table_cell(table, title, COLUMN_NUMBER, weight_text(totals, tally->weight));
  table_cell(table, "%", COLUMN_NUMBER, share_text(totals, tally->weight));
  table_cell(table, "+/-", COLUMN_NUMBER,
             isnan(error) ? NULL : g_strdup_printf("%.1f", 100 * share_of(totals, error)));
  table_cell(table, "", COLUMN_NUMBER, g_strdup(change_is_significant(totals, tally) ? "*" : ""));
}

void print_change_legend(const Totals *totals, const Screen *screen, FILE *out) {
  print_prose(screen, out,
              "Changes are in %% of the base's total; * marks those beyond +/-, their 95%% "
              "sampling error%s.",
              totals->noise.spread > 0 ? " and the spread between runs" : "");
}

const char *path_from_here(const char *path) {
  g_autofree char *current = getcwd(NULL, 0);
  bool is_below = current && g_str_has_prefix(path, current) && path[strlen(current)] == '/';
  return is_below ? path + strlen(current) + 1 : path;
}

const char *path_to_open(const char *path) {
  enum { MOST_STEPS_UP = 3 };
  g_autofree char *directory = getcwd(NULL, 0);
  g_autoptr(GString) way = g_string_new(NULL);
  for (int steps = 0; directory && strlen(directory) > 1 && steps <= MOST_STEPS_UP; steps++) {
    if (g_str_has_prefix(path, directory) && path[strlen(directory)] == '/')
      return intern(g_string_append(way, path + strlen(directory) + 1)->str);
    *strrchr(directory, '/') = '\0';
    g_string_append(way, "../");
  }
  return path;
}

/* A file that is not here opens under no name, so its last two parts will do. */
static const char *short_path(const Profile *profile, Id file) {
  const char *path = profile_file(profile, file)->path;
  if (profile_file(profile, file)->is_found || path_from_here(path) != path)
    return path_to_open(path);
  const char *name = strrchr(path, '/');
  const char *folder = name ? memrchr(path, '/', name - path) : NULL;
  return folder ? folder + 1 : path;
}

char *place_text(const Profile *profile, const Row *row) {
  if (row->file == NO_ID)
    return NULL;
  const char *path = short_path(profile, row->file);
  return row->line ? g_strdup_printf("%s:%u", path, row->line) : g_strconcat(path, ":?", NULL);
}

char *function_place_text(const Profile *profile, const Row *row) {
  if (row->file == NO_ID)
    return g_strdup(profile_function(profile, row->function)->module_name);
  return row->line ? place_text(profile, row) : g_strdup(short_path(profile, row->file));
}

void print_more_rows(guint shown, guint available, const Screen *screen, FILE *out) {
  if (shown < available)
    print_prose(screen, out, "%u more row%s; -n 0 shows all.", available - shown,
                plural(available - shown));
}

void print_rows(const Table *table, guint shown, guint available, const Screen *screen, FILE *out) {
  if (shown == 0)
    return;
  fputc('\n', out);
  table_print(table, out);
  print_more_rows(shown, available, screen, out);
}

void print_nameless_functions(const Totals *totals, const ViewOptions *options, FILE *out) {
  enum { USUAL_ROWS = 5 };
  g_autoptr(GArray) functions = nameless_functions(totals->profile);
  g_autoptr(Table) table = table_new(&options->screen);
  guint shown = 0;
  for (; shown < shown_rows(options, functions->len, false); shown++) {
    const NamelessFunction *function = &g_array_index(functions, NamelessFunction, shown);
    double share = share_of(totals, function->self.weight);
    if ((shown == 0 || options->rows != ALL_ROWS) && (shown == USUAL_ROWS || fabs(share) < 0.01))
      break;
    table_row(table, share);
    add_weight_cells(table, totals, "self", &function->self);
    add_weight_cells(table, totals, "inclusive", &function->inclusive);
    table_cell(table, "nameless function, by its start", COLUMN_TEXT, g_strdup(function->name));
  }
  print_rows(table, shown, functions->len, &options->screen, out);
}
