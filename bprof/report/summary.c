#include "report/summary.h"

#include "base/text.h"
#include "bmon_format.h"
#include "report/cells.h"
#include "report/lines.h"
#include "report/overview.h"

enum { SUMMARY_ROWS = 10, HEAP_ROWS = 5, MOST_NAMES = 6, MOST_THREAD_NAMES = 4 };

static char *list_paths(const GPtrArray *paths) {
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < MIN(paths->len, MOST_NAMES); i++)
    g_string_append_printf(list, "%s%s", i ? ", " : "", path_from_here(paths->pdata[i]));
  if (paths->len > MOST_NAMES)
    g_string_append_printf(list, " and %u more", paths->len - MOST_NAMES);
  return g_string_free(list, FALSE);
}

static void print_files(const Profile *profile, const GPtrArray *written, ListingColumns columns,
                        const Screen *screen, FILE *out) {
  g_autofree char *inputs = list_paths(profile->inputs);
  print_prose(screen, out, "Read %s.", inputs);
  if (written->len == 0)
    return;
  const Metric *metric = profile_shown_metric(profile);
  g_autofree char *outputs = list_paths(written);
  print_prose(screen, out, "Wrote %s.", outputs);
  g_autofree char *metric_title = describe_metric(metric);
  g_autofree char *unit = metric_is_time(metric)
                              ? g_strdup_printf("%s in ticks of 1/100 s", metric_title)
                              : g_strdup_printf("%s, not time", metric_title);
  print_prose(screen, out, "The column%s %s%s%s %s.", columns.with_inclusive ? "s show" : " shows",
              profile->has_base ? "the change in " : "", MEASURE_NAMES[columns.first],
              columns.with_inclusive ? " and inclusive" : "", unit);
}

static void print_idle_threads(const Totals *totals, const WithoutIdle *rest, const Screen *screen,
                               FILE *out) {
  g_autoptr(GPtrArray) labels = g_ptr_array_new();
  for (guint i = 0; i < rest->idle->len && labels->len <= MOST_THREAD_NAMES; i++) {
    const char *label =
        thread_label(profile_thread(totals->profile, g_array_index(rest->idle, Id, i)))
            ?: "unnamed";
    if (!g_ptr_array_find(labels, label, NULL))
      g_ptr_array_add(labels, (void *)(labels->len < MOST_THREAD_NAMES ? label : "..."));
  }
  g_ptr_array_add(labels, NULL);
  g_autofree char *names = g_strjoinv(", ", (char **)labels->pdata);
  g_autofree char *weight = weight_text(totals, rest->idle_weight);
  print_prose(screen, out,
              "Set aside below: %s in %u thread%s that did nothing but wait (%s). The copies and "
              "--lines count that too.",
              weight, rest->idle->len, plural(rest->idle->len), names);
}

/* A process has an entry for each program that it has run, and only one of those can exit. */
static void print_unfinished(const Profile *profile, const Screen *screen, FILE *out) {
  g_autoptr(GHashTable) unfinished = g_hash_table_new(NULL, NULL);
  for (Id id = 0; id < profile->processes->len; id++)
    g_hash_table_add(unfinished, GUINT_TO_POINTER(profile_process(profile, id)->pid));
  for (Id id = 0; id < profile->processes->len; id++)
    if (profile_process(profile, id)->has_exited)
      g_hash_table_remove(unfinished, GUINT_TO_POINTER(profile_process(profile, id)->pid));
  guint count = g_hash_table_size(unfinished);
  if (count > 0)
    print_prose(screen, out, "%u process%s did not reach %s exit, so that includes blocks in use.",
                count, count == 1 ? "" : "es", count == 1 ? "its" : "their");
}

/* What is allocated, what is held and what is never freed are three different faults. Where your
 * lines allocate and hold nothing, a library's address must not take their place. */
static void print_held_memory(const Totals *allocated, const ViewOptions *options, FILE *out) {
  static const char *const PARTS[][2] = {
      {BMON_PEAK_SPACE, "Live at the peak"},
      {BMON_INUSE_SPACE, "Still live at the end, and so perhaps leaked"}};
  const Profile *profile = allocated->profile;
  Measure order = line_order(allocated, &(ViewOptions){0});
  guint rows = options->rows == DEFAULT_ROWS ? HEAP_ROWS : shown_rows(options, G_MAXUINT, false);
  Profile other = *profile;
  for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
    other.metric = profile_find_metric(profile, PARTS[i][0]);
    g_autoptr(Totals) totals =
        other.metric == NO_ID ? NULL : totals_new(&other, TOTALS_BY_LINE_TOO);
    if (totals)
      print_few_lines(totals, order, PARTS[i][1], rows, &options->screen, out);
  }
  print_unfinished(profile, &options->screen, out);
}

void print_summary(const Totals *totals, const GPtrArray *written, ListingColumns columns,
                   const ViewOptions *options, FILE *out) {
  print_files(totals->profile, written, columns, &options->screen, out);
  ViewOptions hottest = *options;
  if (hottest.rows == DEFAULT_ROWS)
    hottest.rows = SUMMARY_ROWS;
  if (!hottest.has_sort && columns.first == MEASURE_SELF) {
    hottest.has_sort = true;
    hottest.sort = MEASURE_SELF;
  }
  g_autoptr(WithoutIdle) rest = without_idle_threads(totals->profile);
  g_autoptr(Totals) of_rest = rest ? totals_new(&rest->profile, TOTALS_BY_LINE_TOO) : NULL;
  if (rest)
    print_idle_threads(totals, rest, &options->screen, out);
  print_hot_lines(of_rest ?: totals, &hottest, options->shows_why ? WHY_ALWAYS : WHY_IF_KNOWN, out);
  if (totals->profile->processes->len > 0 &&
      g_str_equal(profile_shown_metric(totals->profile)->name, BMON_ALLOC_SPACE))
    print_held_memory(totals, options, out);
}
