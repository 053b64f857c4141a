/* --export=firefox: version 24 of the Gecko profile format, which the Firefox Profiler and Perfetto
 * read. All its samples weigh the same, so each event becomes as many samples as it is worth. */
#include "write/exports.h"

#include "analyze/totals.h"
#include "base/hash.h"
#include "base/notes.h"

#include <jansson.h>
#include <math.h>

/* Browsers cope with about this many. Long waits, above all, would make far more. */
#define MAX_SAMPLES 2e6
#define MILLISECOND_NS 1e6

typedef enum {
  CATEGORY_OTHER,
  CATEGORY_YOURS,
  CATEGORY_KERNEL,
  CATEGORY_RUNNABLE,
  CATEGORY_BLOCKED
} Category;

static const char *const CATEGORIES[][2] = {{"Other", "grey"},
                                            {"Yours", "yellow"},
                                            {"Kernel", "orange"},
                                            {"Runnable", "red"},
                                            {"Blocked", "blue"}};

/* A table whose equal rows are kept once. A row is three numbers. */
typedef struct {
  GHashTable *index;
  GPtrArray *rows;
} RowSet;

typedef struct {
  int64_t cells[3];
  Id id;
} GeckoRow;

typedef struct {
  double time_ms;
  Id stack;
} GeckoSample;

/* The tables of one thread. */
typedef struct {
  const Profile *profile;
  RowSet strings; /* an interned string */
  RowSet frames;  /* a string, a line, a category */
  RowSet stacks;  /* a stack or -1, a frame */
  GArray *samples;
} ThreadTables;

static guint hash_row(const void *key) {
  const GeckoRow *row = key;
  return hash_mix(hash_mix(hash_mix(0, row->cells[0]), row->cells[1]), row->cells[2]);
}

static gboolean rows_equal(const void *a, const void *b) {
  return memcmp(a, b, sizeof((GeckoRow *)NULL)->cells) == 0;
}

static RowSet row_set_new(void) {
  return (RowSet){g_hash_table_new(hash_row, rows_equal), g_ptr_array_new_with_free_func(g_free)};
}

static Id row_set_add(RowSet *set, int64_t first, int64_t second, int64_t third) {
  GeckoRow row = {{first, second, third}, set->rows->len};
  const GeckoRow *known = g_hash_table_lookup(set->index, &row);
  if (known)
    return known->id;
  g_ptr_array_add(set->rows, g_memdup2(&row, sizeof row));
  g_hash_table_add(set->index, set->rows->pdata[row.id]);
  return row.id;
}

static void thread_tables_clear(ThreadTables *tables) {
  RowSet *sets[] = {&tables->strings, &tables->frames, &tables->stacks};
  for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
    g_hash_table_unref(sets[i]->index);
    g_ptr_array_unref(sets[i]->rows);
  }
  g_array_unref(tables->samples);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ThreadTables, thread_tables_clear)

static Id push_frame(ThreadTables *tables, Id caller, const char *location, uint32_t line,
                     Category category) {
  Id string = row_set_add(&tables->strings, (intptr_t)intern(location), 0, 0);
  Id frame = row_set_add(&tables->frames, string, line, category);
  return row_set_add(&tables->stacks, caller == NO_ID ? -1 : (int64_t)caller, frame, 0);
}

/* Importers take a function's file or module from these two spellings of its name. */
static Id push_function(ThreadTables *tables, Id caller, const Frame *frame) {
  const Function *function = profile_function(tables->profile, frame->function);
  const File *file = frame->file == NO_ID ? NULL : profile_file(tables->profile, frame->file);
  g_autofree char *location =
      file ? g_strdup_printf("%s (%s:%u)", function->name, file->path,
                             frame->file == function->file ? function->line : 0)
           : g_strdup_printf("%s (in %s)", function->name, function->module_name ?: "unknown");
  return push_frame(tables, caller, location, file ? frame->line : 0,
                    file && file->is_yours ? CATEGORY_YOURS : CATEGORY_OTHER);
}

/* A sample takes the colour of its leaf, so what the thread was doing is a frame of its own. */
static Id push_activity(ThreadTables *tables, Id stack, const Trace *trace) {
  if (trace->activity == ACTIVITY_RUNNING)
    return stack;
  if (trace->activity == ACTIVITY_KERNEL)
    return push_frame(tables, stack, "[kernel] (in kernel)", 0, CATEGORY_KERNEL);
  if (trace->activity == ACTIVITY_RUNNABLE)
    return push_frame(tables, stack, "[runnable] (in kernel)", 0, CATEGORY_RUNNABLE);
  g_autofree char *location = g_strdup_printf(
      "[blocked%s%s] (in kernel)", trace->system_call ? " in " : "", trace->system_call ?: "");
  return push_frame(tables, stack, location, 0, CATEGORY_BLOCKED);
}

static Id add_stack(ThreadTables *tables, const Trace *trace) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  profile_trace_frames(tables->profile, trace, frames);
  Id stack = trace->is_truncated
                 ? push_frame(tables, NO_ID, "[truncated] (in unknown)", 0, CATEGORY_OTHER)
                 : NO_ID;
  for (guint i = frames->len; i-- > 0;)
    stack = push_function(tables, stack, &g_array_index(frames, Frame, i));
  return push_activity(tables, stack, trace);
}

typedef struct {
  const Profile *profile;
  FILE *out;
  double step;  /* the weight of each sample */
  double carry; /* weight that earlier events left over */
  Id *stack_of; /* by trace, plus one; a trace is of one thread only */
} Exporter;

static void add_samples(Exporter *exporter, ThreadTables *tables, const Event *event) {
  exporter->carry += event->value.weight;
  double count = round(exporter->carry / exporter->step);
  if (count < 1)
    return;
  exporter->carry -= count * exporter->step;
  Id *stack = &exporter->stack_of[event->trace];
  if (!*stack)
    *stack = add_stack(tables, profile_trace(exporter->profile, event->trace)) + 1;
  double from_ns = event->from_ns, length_ns = event->to_ns - event->from_ns;
  /* A moment's weight is the time that led up to it. */
  if (length_ns == 0 && metric_is_time(profile_shown_metric(exporter->profile))) {
    from_ns = MAX(from_ns - (count - 1) * exporter->step, exporter->profile->span.from_ns);
    length_ns = count > 1 ? (event->from_ns - from_ns) * count / (count - 1) : 0;
  }
  for (guint i = 0; i < count; i++) {
    GeckoSample sample = {(from_ns + length_ns * i / count) / MILLISECOND_NS, *stack - 1};
    g_array_append_val(tables->samples, sample);
  }
}

static void put_text(FILE *out, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  json_t *string = json_string(valid);
  json_dumpf(string, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
  json_decref(string);
}

static const char *comma(guint position) {
  return position ? "," : "";
}

static int earlier_sample_first(const void *left, const void *right) {
  const GeckoSample *a = left, *b = right;
  return (a->time_ms > b->time_ms) - (a->time_ms < b->time_ms);
}

static void put_tables(FILE *out, const ThreadTables *tables) {
  fputs("\"markers\":{\"schema\":{\"name\":0,\"startTime\":1,\"endTime\":2,\"phase\":3,"
        "\"category\":4,\"data\":5},\"data\":[]},\n"
        "\"samples\":{\"schema\":{\"stack\":0,\"time\":1,\"responsiveness\":2},\"data\":[",
        out);
  g_array_sort(tables->samples, earlier_sample_first);
  for (guint i = 0; i < tables->samples->len; i++) {
    const GeckoSample *sample = &g_array_index(tables->samples, GeckoSample, i);
    fprintf(out, "%s[%u,%.4f,0]", comma(i), sample->stack, sample->time_ms);
  }
  fputs("]},\n\"stackTable\":{\"schema\":{\"prefix\":0,\"frame\":1},\"data\":[", out);
  for (guint i = 0; i < tables->stacks.rows->len; i++) {
    const int64_t *cells = ((const GeckoRow *)tables->stacks.rows->pdata[i])->cells;
    if (cells[0] < 0)
      fprintf(out, "%s[null,%u]", comma(i), (Id)cells[1]);
    else
      fprintf(out, "%s[%u,%u]", comma(i), (Id)cells[0], (Id)cells[1]);
  }
  fputs("]},\n\"frameTable\":{\"schema\":{\"location\":0,\"relevantForJS\":1,\"innerWindowID\":2,"
        "\"implementation\":3,\"optimizations\":4,\"line\":5,\"column\":6,\"category\":7,"
        "\"subcategory\":8},\"data\":[",
        out);
  for (guint i = 0; i < tables->frames.rows->len; i++) {
    const int64_t *cells = ((const GeckoRow *)tables->frames.rows->pdata[i])->cells;
    g_autofree char *line = cells[1] ? g_strdup_printf("%u", (Id)cells[1]) : g_strdup("null");
    fprintf(out, "%s[%u,false,0,null,null,%s,null,%u,0]", comma(i), (Id)cells[0], line,
            (Id)cells[2]);
  }
  fputs("]},\n\"stringTable\":[", out);
  for (guint i = 0; i < tables->strings.rows->len; i++) {
    fputs(comma(i), out);
    put_text(out,
             (const char *)(intptr_t)((const GeckoRow *)tables->strings.rows->pdata[i])->cells[0]);
  }
  fputs("]", out);
}

static Id thread_of_event(const Profile *profile, const Event *event) {
  return profile_trace(profile, event->trace)->thread;
}

/* Returns how many of the events, which begin with this thread's, it has used. */
static guint put_thread(Exporter *exporter, const Event *events, guint count) {
  const Profile *profile = exporter->profile;
  g_auto(ThreadTables) tables = {profile, row_set_new(), row_set_new(), row_set_new(),
                                 g_array_new(FALSE, FALSE, sizeof(GeckoSample))};
  Id id = thread_of_event(profile, events);
  guint used = 0;
  for (; used < count && thread_of_event(profile, &events[used]) == id; used++)
    add_samples(exporter, &tables, &events[used]);
  const Thread *thread = id == NO_ID ? &(Thread){0} : profile_thread(profile, id);
  fputs("{\"name\":", exporter->out);
  put_text(exporter->out, thread_label(thread) ?: "thread");
  fprintf(exporter->out,
          ",\"pid\":%u,\"tid\":%u,\"processType\":\"default\",\"registerTime\":0,"
          "\"unregisterTime\":null,\n",
          thread->pid, thread->tid);
  put_tables(exporter->out, &tables);
  fputs("}", exporter->out);
  return used;
}

/* Perfetto knows the format by its first key. */
static void put_meta(const Exporter *exporter) {
  const Profile *profile = exporter->profile;
  bool is_time = metric_is_time(profile_shown_metric(profile));
  fprintf(exporter->out,
          "{\"meta\":{\"version\":24,\"product\":\"bprof\",\"interval\":%.6f,\"startTime\":%.3f,"
          "\"shutdownTime\":null,\"processType\":0,\"stackwalk\":1,\"debug\":0,\"gcpoison\":0,"
          "\"asyncstack\":0,\"presymbolicated\":true,\"markerSchema\":[],\"categories\":[",
          is_time ? exporter->step / MILLISECOND_NS : 1, profile->start_ns / MILLISECOND_NS);
  for (guint i = 0; i < G_N_ELEMENTS(CATEGORIES); i++)
    fprintf(exporter->out, "%s{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
            comma(i), CATEGORIES[i][0], CATEGORIES[i][1]);
  fputs("]},\n\"libs\":[],\"processes\":[],\"pausedRanges\":[],\"threads\":[\n", exporter->out);
}

/* The metric's period where it has one, and else the mean weight of a sample. */
static double choose_step(const Profile *profile) {
  const Metric *metric = profile_shown_metric(profile);
  Tally total = {0};
  for (Id id = 0; id < profile->traces->len; id++) {
    Tally tally = tally_of_trace(profile, id);
    tally_add(&total, &tally);
  }
  double step = MAX(metric->period ?: total.weight / MAX(total.samples, 1), 1);
  if (total.weight / step <= MAX_SAMPLES)
    return step;
  double factor = ceil(total.weight / step / MAX_SAMPLES);
  note_info("each exported sample stands for %.0f, as a browser could not hold them all; --from, "
            "--to and --thread choose fewer",
            factor);
  return step * factor;
}

static int by_thread_and_time(const void *left, const void *right, void *profile) {
  const Event *a = left, *b = right;
  Id first = thread_of_event(profile, a), second = thread_of_event(profile, b);
  if (first != second)
    return first < second ? -1 : 1;
  return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

bool write_firefox(const Profile *profile, FILE *out, G_GNUC_UNUSED GError **error) {
  g_autoptr(GArray) events = g_array_copy(profile_shown_metric(profile)->events);
  g_array_sort_with_data(events, by_thread_and_time, (void *)profile);
  g_autofree Id *stack_of = g_new0(Id, profile->traces->len);
  Exporter exporter = {profile, out, choose_step(profile), 0, stack_of};
  put_meta(&exporter);
  for (guint i = 0; i < events->len;) {
    fputs(i ? ",\n" : "", out);
    i += put_thread(&exporter, &g_array_index(events, Event, i), events->len - i);
  }
  fputs("]}\n", out);
  return true;
}
