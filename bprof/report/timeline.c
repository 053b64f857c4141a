/* --timeline: the threads and the hottest lines over time, as text and as JSON. */
#include "analyze/timeline.h"

#include "analyze/units.h"
#include "analyze/waiting.h"
#include "base/text.h"
#include "report/cells.h"
#include "report/json.h"
#include "report/line_text.h"
#include "report/overview.h"

#include <math.h>

enum { JSON_BINS = 200, USUAL_WIDTH = 100, WIDEST = 200, LABEL_WIDTH = 28, SHARE_WIDTH = 7 };
enum { FEWEST_BINS = 10, TICK_SPACING = 10, USUAL_LINES = 10 };

static const char *const BARS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
#define RUNNABLE_MARK "░"
#define BLOCKED_MARK "·"

typedef struct {
  Totals *totals;
  Measure measure;
  Bins bins;
  GArray *threads;                /* ThreadTime */
  GPtrArray *lines;               /* Row */
  guint thread_count, line_count; /* of those that are shown */
  double *thread_weights, *line_weights;
  LineTexts *texts;
} Timeline;

static void timeline_clear(Timeline *timeline) {
  totals_free(timeline->totals);
  g_array_unref(timeline->threads);
  g_ptr_array_unref(timeline->lines);
  g_free(timeline->thread_weights);
  g_free(timeline->line_weights);
  line_texts_free(timeline->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)

static Timeline timeline_new(const Profile *profile, const ViewOptions *options, guint most_bins,
                             bool is_json) {
  Timeline timeline = {.totals = totals_new(profile, TOTALS_BY_LINE_TOO),
                       .bins = bins_for(profile, most_bins),
                       .threads = busiest_threads(profile),
                       .texts = line_texts_new(profile)};
  timeline.measure = line_measure(timeline.totals, options);
  timeline.lines = totals_rank(timeline.totals, timeline.totals->lines, timeline.measure);
  guint costly = 0;
  while (costly < timeline.lines->len &&
         ((const Row *)timeline.lines->pdata[costly])->cost[timeline.measure].weight != 0)
    costly++;
  g_ptr_array_set_size(timeline.lines, (gint)costly);
  timeline.thread_count = shown_rows(options, timeline.threads->len, is_json);
  timeline.line_count = options->rows == DEFAULT_ROWS && !is_json
                            ? MIN(costly, USUAL_LINES)
                            : shown_rows(options, costly, is_json);
  timeline.thread_weights =
      threads_over_time(profile, timeline.bins, timeline.threads, timeline.thread_count);
  timeline.line_weights = lines_over_time(timeline.totals, timeline.bins, timeline.lines,
                                          timeline.line_count, timeline.measure);
  return timeline;
}

static const double *phase_weights(const Timeline *timeline, guint lane, Phase phase) {
  return &timeline->thread_weights[((gsize)lane * PHASE_COUNT + phase) * timeline->bins.count];
}

static const double *line_weights(const Timeline *timeline, guint lane) {
  return &timeline->line_weights[(gsize)lane * timeline->bins.count];
}

static const char *bar(double weight, double full) {
  int steps = G_N_ELEMENTS(BARS);
  return weight > 0 ? BARS[(int)CLAMP(round(steps * weight / full), 1, steps) - 1] : " ";
}

static double highest(const double *weights, gsize count) {
  double most = 0;
  for (gsize i = 0; i < count; i++)
    most = MAX(most, weights[i]);
  return most;
}

static void print_label(const char *label, const char *share, TextKeep keep, FILE *out) {
  g_autofree char *printable = text_printable(label);
  g_autofree char *fitted = text_shorten(printable, LABEL_WIDTH, keep);
  fprintf(out, "%s%*s ", fitted, (int)(LABEL_WIDTH + SHARE_WIDTH - text_width(fitted)), share);
}

static void print_lane(const GString *lane, FILE *out) {
  fprintf(out, "%s\n", g_strchomp(lane->str));
}

/* In the units of --from and --to. */
static char *moment_text(double ns, double length_ns) {
  return length_ns < 1e9 && ns < 1e9 ? g_strdup_printf("%.6gms", ns / 1e6)
                                     : g_strdup_printf("%.6gs", ns / 1e9);
}

static void print_axis(const Timeline *timeline, const char *title, FILE *out) {
  const Bins *bins = &timeline->bins;
  g_autoptr(GString) axis = g_string_new(NULL);
  for (guint bin = 0; bin < bins->count; bin += TICK_SPACING) {
    g_autofree char *text =
        moment_text(timeline->totals->profile->span.from_ns + (double)bin * bins->bin_ns,
                    (double)bins->count * bins->bin_ns);
    if (axis->len <= bin && (bin == 0 || bin + strlen(text) < bins->count))
      g_string_append_printf(axis, "%*s|%s", (int)(bin - axis->len), "", text);
  }
  fputc('\n', out);
  print_label(title, "", KEEP_START, out);
  print_lane(axis, out);
}

/* A thread that ran for a fair part of a bin gets a bar; else the bin shows why it did not. */
static const char *thread_mark(const Timeline *timeline, guint lane, guint bin, double full) {
  double running = phase_weights(timeline, lane, PHASE_RUNNING)[bin];
  double runnable = phase_weights(timeline, lane, PHASE_RUNNABLE)[bin];
  double blocked = phase_weights(timeline, lane, PHASE_BLOCKED)[bin];
  if (runnable > running && runnable >= blocked)
    return RUNNABLE_MARK;
  size_t half_steps = 2 * G_N_ELEMENTS(BARS);
  return blocked > 0 && running < full / (double)half_steps ? BLOCKED_MARK : bar(running, full);
}

static void print_threads(const Timeline *timeline, const Screen *screen, FILE *out) {
  const Profile *profile = timeline->totals->profile;
  double full = metric_is_time(profile_shown_metric(profile))
                    ? timeline->bins.bin_ns
                    : highest(timeline->thread_weights,
                              (gsize)timeline->thread_count * PHASE_COUNT * timeline->bins.count);
  print_axis(timeline, "thread", out);
  for (guint i = 0; i < timeline->thread_count; i++) {
    const ThreadTime *entry = &g_array_index(timeline->threads, ThreadTime, i);
    g_autofree char *label =
        entry->thread == NO_ID
            ? g_strdup("all")
            : g_strdup_printf("%u %s", profile_thread(profile, entry->thread)->tid,
                              thread_label(profile_thread(profile, entry->thread)) ?: "");
    g_autofree char *share = share_text(timeline->totals, entry->split.total);
    g_autoptr(GString) lane = g_string_new(NULL);
    for (guint bin = 0; bin < timeline->bins.count; bin++)
      g_string_append(lane, thread_mark(timeline, i, bin, full));
    print_label(label, share, KEEP_START, out);
    print_lane(lane, out);
  }
  print_more_rows(timeline->thread_count, timeline->threads->len, screen, out);
}

static void print_line_lanes(const Timeline *timeline, const Screen *screen, FILE *out) {
  const Profile *profile = timeline->totals->profile;
  g_autofree char *title = g_strdup_printf("line (%s)", MEASURE_NAMES[timeline->measure]);
  double full = highest(timeline->line_weights, (gsize)timeline->line_count * timeline->bins.count);
  print_axis(timeline, title, out);
  for (guint i = 0; i < timeline->line_count; i++) {
    const Row *row = timeline->lines->pdata[i];
    g_autofree char *place = place_text(profile, row);
    g_autofree char *share = share_text(timeline->totals, row->cost[timeline->measure].weight);
    g_autoptr(GString) lane = g_string_new(NULL);
    for (guint bin = 0; bin < timeline->bins.count; bin++)
      g_string_append(lane, bar(line_weights(timeline, i)[bin], full));
    print_label(place ?: code_name(profile, row->function, row->location), share,
                place ? KEEP_END : KEEP_START, out);
    print_lane(lane, out);
  }
  print_more_rows(timeline->line_count, timeline->lines->len, screen, out);
}

void print_timeline(const Profile *profile, const ViewOptions *options, FILE *out) {
  const Screen *screen = &options->screen;
  int room = (int)MIN(screen->width ?: USUAL_WIDTH, WIDEST) - LABEL_WIDTH - SHARE_WIDTH - 1;
  g_auto(Timeline) timeline = timeline_new(profile, options, MAX(room, FEWEST_BINS), false);
  print_total(timeline.totals, screen, out);
  print_threads(&timeline, screen, out);
  print_line_lanes(&timeline, screen, out);
  g_autofree char *bin = format_time(timeline.bins.bin_ns);
  fputc('\n', out);
  print_prose(screen, out, "A column is %s.%s --from and --to choose a stretch.", bin,
              waiting_is_split(profile) ? " Threads: ▁ to █ running, " RUNNABLE_MARK
                                          " mostly waiting for a CPU, " BLOCKED_MARK " blocked."
                                        : "");
  print_losses(timeline.totals, screen, out);
}

static json_t *json_weights(const double *weights, guint count) {
  json_t *list = json_array();
  for (guint i = 0; i < count; i++)
    json_array_append_new(list, json_number_of(weights[i]));
  return list;
}

static json_t *json_thread(const Timeline *timeline, guint lane, bool is_split) {
  const Profile *profile = timeline->totals->profile;
  Id id = g_array_index(timeline->threads, ThreadTime, lane).thread;
  const Thread *thread = id == NO_ID ? &(Thread){0} : profile_thread(profile, id);
  guint count = timeline->bins.count;
  g_autofree double *sums = g_new0(double, count);
  for (Phase phase = 0; phase < PHASE_COUNT; phase++)
    for (guint bin = 0; bin < count; bin++)
      sums[bin] += phase_weights(timeline, lane, phase)[bin];
  json_t *object = json_object();
  json_set_number(object, "thread", thread->tid);
  json_set_number(object, "pid", thread->pid);
  json_set_text(object, "name", thread->name);
  json_set_text(object, "start_routine", thread->start_routine);
  json_object_set_new(object, "weights", json_weights(sums, count));
  if (is_split) {
    json_object_set_new(object, "runnable",
                        json_weights(phase_weights(timeline, lane, PHASE_RUNNABLE), count));
    json_object_set_new(object, "blocked",
                        json_weights(phase_weights(timeline, lane, PHASE_BLOCKED), count));
  }
  return object;
}

static json_t *json_line(guint lane, void *data) {
  const Timeline *timeline = data;
  const Row *row = timeline->lines->pdata[lane];
  json_t *object = json_named_row(timeline->totals->profile, row);
  g_autofree char *text = line_text(timeline->texts, row);
  json_set_text(object, "text", text);
  json_object_set_new(object, "weights",
                      json_weights(line_weights(timeline, lane), timeline->bins.count));
  return object;
}

void json_timeline(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_auto(Timeline) timeline = timeline_new(profile, options, JSON_BINS, true);
  json_t *heading = json_heading(timeline.totals), *threads = json_array();
  bool is_split = waiting_is_split(profile);
  for (guint i = 0; i < timeline.thread_count; i++)
    json_array_append_new(threads, json_thread(&timeline, i, is_split));
  json_set_number(heading, "from_ns", profile->span.from_ns);
  json_set_number(heading, "to_ns", profile->span.to_ns);
  json_set_number(heading, "bin_ns", timeline.bins.bin_ns);
  json_set_text(heading, "measure", MEASURE_NAMES[timeline.measure]);
  json_object_set_new(heading, "threads", threads);
  json_print(heading, timeline.line_count, json_line, &timeline, out);
}
