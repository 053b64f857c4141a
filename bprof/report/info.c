/* --info: what was recorded, how, and what was lost. */
#include "report/info.h"

#include "analyze/losses.h"
#include "analyze/parts.h"
#include "analyze/recording.h"
#include "analyze/stacks.h"
#include "analyze/units.h"
#include "report/cells.h"
#include "report/overview.h"

const char *profile_command(const Profile *profile) {
  for (Id id = 0; id < profile->processes->len; id++)
    if (profile_process(profile, id)->is_first)
      return profile_process(profile, id)->command;
  return profile->processes->len ? profile_process(profile, 0)->command : NULL;
}

const char *profile_recorder(const Profile *profile) {
  guint outside = 0;
  for (Id id = 0; id < profile->processes->len; id++)
    outside += profile_process(profile, id)->is_from_outside;
  if (profile->processes->len == 0)
    return NULL;
  return outside == 0 ? "libbmon" : outside == profile->processes->len ? "outside" : "mixed";
}

const char *profile_clock(const Profile *profile) {
  if (profile->processes->len == 0)
    return NULL;
  if (g_str_equal(profile_recorder(profile), "outside"))
    return metric_holds_cpu_time(profile_shown_metric(profile)) ? "perf task-clock" : "perf event";
  return recording_of(profile).uses_perf_clock ? "perf task-clock and thread CPU timer"
                                               : "thread CPU timer";
}

const char *module_state_name(ModuleState state) {
  static const char *const NAMES[] = {
      [MODULE_UNEXAMINED] = "not read", [MODULE_HAS_LINES] = "lines",
      [MODULE_NO_LINES] = "no lines",   [MODULE_MISSING] = "missing",
      [MODULE_REBUILT] = "rebuilt",
  };
  return NAMES[state];
}

/* Takes over `value`; a fact with none is left out. */
static void add_fact(Table *table, const char *name, char *value) {
  if (!value)
    return;
  table_row(table, 0);
  table_cell(table, NULL, COLUMN_NUMBER, g_strconcat(name, ":", NULL));
  table_cell(table, NULL, COLUMN_TEXT, value);
}

static char *metrics_text(const Profile *profile) {
  GString *text = g_string_new(NULL);
  for (Id id = 0; id < profile->metrics->len; id++) {
    const Metric *metric = profile_metric(profile, id);
    g_string_append_printf(text, "%s%s (%s%s)", id ? ", " : "", metric->name, metric->unit,
                           id == profile->metric ? ", shown" : "");
  }
  return g_string_free(text, FALSE);
}

static char *start_text(const Profile *profile) {
  g_autoptr(GDateTime) start = g_date_time_new_from_unix_local(profile->start_ns / 1000000000);
  return profile->start_ns && start ? g_date_time_format(start, "%F %T %Z") : NULL;
}

static void print_facts(const Totals *totals, const Screen *screen, FILE *out) {
  const Profile *profile = totals->profile;
  Recording recording = recording_of(profile);
  g_autoptr(Table) table = table_new(screen);
  add_fact(table, "Profile",
           profile->inputs->len > 1
               ? g_strdup_printf("%s and %u more", profile_name(profile), profile->inputs->len - 1)
               : g_strdup(profile_name(profile)));
  add_fact(table, "Format", g_strdup(profile->format));
  add_fact(table, "Command", g_strdup(profile_command(profile)));
  add_fact(table, "Started", start_text(profile));
  add_fact(table, "Elapsed", profile->duration_ns ? format_time(profile->duration_ns) : NULL);
  add_fact(table, "Metrics", metrics_text(profile));
  add_fact(table, "Recorder", g_strdup(profile_recorder(profile)));
  add_fact(table, "Clock", g_strdup(profile_clock(profile)));
  if (profile->processes->len > 0) {
    add_fact(table, "Rate",
             g_strdup_printf(
                 "%.0f Hz asked, %.0f Hz achieved%s", recording.asked_hz, recording.achieved_hz,
                 metric_is_time(profile_shown_metric(profile)) ? "" : ", for " METRIC_CPU));
    add_fact(table, "CPU time", format_time(recording.cpu_ns));
    add_fact(table, "Runs", g_strdup_printf("%u", recording.runs));
    add_fact(table, "Processes", g_strdup_printf("%u", profile->processes->len));
  }
  add_fact(table, "Threads", g_strdup_printf("%u", profile->threads->len));
  add_fact(table, "Total", weight_text(totals, totals->total.weight));
  add_fact(table, "Samples", g_strdup_printf("%.0f", totals->total.samples));
  add_fact(table, "Stacks", g_strdup_printf("%zu", count_distinct_stacks(profile)));
  table_print(table, out);
}

static void print_processes(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_autoptr(Table) table = table_new(&options->screen);
  guint shown = shown_rows(options, profile->processes->len, false);
  for (Id id = 0; id < shown; id++) {
    const Process *process = profile_process(profile, id);
    table_row(table, 0);
    table_cell(table, "process", COLUMN_NUMBER, g_strdup_printf("%u", process->pid));
    table_cell(table, "CPU time", COLUMN_NUMBER, format_time(process->cpu_ns));
    table_cell(table, "exited", COLUMN_NUMBER, g_strdup(process->has_exited ? "yes" : "no"));
    table_cell(table, "host", COLUMN_TEXT, g_strdup(process->host));
    table_cell(table, "command", COLUMN_TEXT, g_strdup(process->command));
  }
  print_rows(table, shown, profile->processes->len, &options->screen, out);
}

static void print_causes(const Totals *totals, const Screen *screen, FILE *out) {
  const Metric *metric = profile_shown_metric(totals->profile);
  g_autoptr(GArray) losses = losses_of(totals->profile, metric);
  for (guint i = 0; i < losses->len; i++) {
    const LossRow *loss = &g_array_index(losses, LossRow, i);
    g_autofree char *weight = format_weight(metric, loss->weight);
    print_prose(screen, out, "Loss of %s (%s): %s; %s.", weight, loss->cause, loss->description,
                loss->remedy);
  }
}

static void add_part_row(Table *table, const Totals *totals, const char *title, const Part *part) {
  table_row(table, share_of(totals, part->cost.weight));
  add_weight_cells(table, totals, title, &part->cost);
}

static char *number_or_none(uint32_t number) {
  return number ? g_strdup_printf("%u", number) : NULL;
}

/* Such as "prog (worker)", where "prog" alone would not tell the thread from the others. */
static char *thread_name_text(const Thread *thread) {
  const char *label = thread_label(thread);
  return thread->name && label != thread->name ? g_strdup_printf("%s (%s)", thread->name, label)
                                               : g_strdup(label);
}

static void print_threads(const Totals *totals, const ViewOptions *options, FILE *out) {
  const Profile *profile = totals->profile;
  g_autoptr(GArray) parts = parts_by_thread(profile);
  g_autofree Split *splits = waiting_is_split(profile) ? split_by_thread(profile) : NULL;
  g_autoptr(Table) table = table_new(&options->screen);
  guint shown = shown_rows(options, parts->len, false);
  for (guint i = 0; i < shown; i++) {
    const Part *part = &g_array_index(parts, Part, i);
    const Thread *thread = profile_thread(profile, part->id);
    add_part_row(table, totals, "total", part);
    if (splits)
      add_split_cells(table, totals, &splits[part->id]);
    table_cell(table, "process", COLUMN_NUMBER, number_or_none(thread->pid));
    table_cell(table, "thread", COLUMN_NUMBER, number_or_none(thread->tid));
    table_cell(table, "name", COLUMN_TEXT, thread_name_text(thread));
  }
  print_rows(table, shown, parts->len, &options->screen, out);
}

static void print_modules(const Totals *totals, const ViewOptions *options, FILE *out) {
  g_autoptr(GArray) parts = parts_by_module(totals->profile);
  g_autoptr(Table) table = table_new(&options->screen);
  guint shown = shown_rows(options, parts->len, false);
  for (guint i = 0; i < shown; i++) {
    const Part *part = &g_array_index(parts, Part, i);
    const Module *module = profile_module(totals->profile, part->id);
    add_part_row(table, totals, "self", part);
    table_cell(table, "debug data", COLUMN_NUMBER, g_strdup(module_state_name(module->state)));
    table_cell(table, "build id", COLUMN_NUMBER, g_strndup(module->build_id, 12));
    table_cell(table, "module", COLUMN_PATH, g_strdup(module->path));
  }
  print_rows(table, shown, parts->len, &options->screen, out);
}

void print_info(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  print_facts(totals, &options->screen, out);
  print_losses(totals, &options->screen, out);
  print_causes(totals, &options->screen, out);
  print_processes(profile, options, out);
  print_threads(totals, options, out);
  print_modules(totals, options, out);
}
