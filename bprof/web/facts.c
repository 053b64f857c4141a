#include "web/facts.h"

#include "analyze/losses.h"
#include "analyze/recording.h"
#include "analyze/units.h"
#include "analyze/unmoved.h"
#include "analyze/waiting.h"
#include "base/notes.h"
#include "base/text.h"
#include "web/printable.h"

enum { MAX_LISTED = 12 };

G_GNUC_PRINTF(1, 2) static json_t *sentence(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return printable_json(text);
}

static void add_fact(json_t *facts, const char *label, json_t *value) {
  json_array_append_new(facts, json_pack("[so]", label, value));
}

static void add_time(json_t *facts, const char *label, double nanoseconds) {
  g_autofree char *time = format_time(nanoseconds);
  if (nanoseconds > 0)
    add_fact(facts, label, json_string(time));
}

static void add_list(json_t *facts, const char *label, const GPtrArray *items) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint i = 0; i < MIN(items->len, MAX_LISTED); i++)
    g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)items->pdata[i]);
  if (items->len > MAX_LISTED)
    g_string_append_printf(list, " and %u more", items->len - MAX_LISTED);
  if (items->len)
    add_fact(facts, label, printable_json(list->str));
}

static const Process *first_process(const Profile *profile) {
  for (Id id = 0; id < profile->processes->len; id++)
    if (profile_process(profile, id)->is_first)
      return profile_process(profile, id);
  return profile->processes->len ? profile_process(profile, 0) : NULL;
}

static void add_recording(json_t *facts, const Profile *profile) {
  const Process *first = first_process(profile);
  if (!first)
    return;
  Recording recording = recording_of(profile);
  add_fact(facts, "Command", printable_json(first->command));
  add_fact(
      facts, "Processes",
      sentence("%u in %u run%s", profile->processes->len, recording.runs, plural(recording.runs)));
  add_fact(facts, "Sampling",
           sentence("%.0f Hz asked and %.0f Hz achieved, on the %s clock", recording.asked_hz,
                    recording.achieved_hz, recording.uses_perf_clock ? "perf" : "timer"));
  if (recording.perf_was_refused)
    add_fact(facts, "Rate limit",
             json_string("The kernel refused perf_event_open; the totals hold"));
  add_time(facts, "CPU time", recording.cpu_ns);
  add_time(facts, "Paused", recording.paused_ns);
  const Metric *metric = profile_shown_metric(profile);
  g_autoptr(GArray) losses = losses_of(profile, metric);
  for (guint i = 0; i < losses->len; i++) {
    const LossRow *loss = &g_array_index(losses, LossRow, i);
    g_autofree char *weight = format_weight(metric, loss->weight);
    add_fact(facts, "Not sampled", sentence("%s: %s; %s", weight, loss->description, loss->remedy));
  }
}

static void add_start(json_t *facts, const Profile *profile) {
  g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(profile->start_ns / 1000000000);
  if (!profile->start_ns || !start)
    return;
  g_autofree char *text = g_date_time_format(start, "%F %T UTC");
  add_fact(facts, "Started", json_string(text));
}

static void add_modules(json_t *facts, const Profile *profile, const char *label,
                        ModuleState state) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (Id id = 0; id < profile->modules->len; id++)
    if (profile_module(profile, id)->state == state)
      g_ptr_array_add(names, (void *)module_name(profile_module(profile, id)));
  add_list(facts, label, names);
}

static json_t *list_facts(const Profile *profile) {
  json_t *facts = json_array();
  add_recording(facts, profile);
  add_time(facts, "Elapsed", (double)profile->duration_ns);
  add_start(facts, profile);
  add_list(facts, "Read from", profile->inputs);
  add_fact(facts, "Format", printable_json(profile->format));
  add_modules(facts, profile, "With lines", MODULE_HAS_LINES);
  add_modules(facts, profile, "No debug data", MODULE_NO_LINES);
  add_modules(facts, profile, "Not found", MODULE_MISSING);
  add_modules(facts, profile, "Rebuilt since", MODULE_REBUILT);
  return facts;
}

static json_t *list_losses(const Profile *profile) {
  json_t *losses = json_array();
  double overflow_ns = recording_of(profile).overflow_ns;
  g_autofree char *overflow = format_time(overflow_ns);
  if (overflow_ns > 0)
    json_array_append_new(
        losses, sentence("%s is under [no stack], because the profile was full.", overflow));
  g_autofree char *alert = loss_alert(profile);
  if (alert)
    json_array_insert_new(losses, 0, sentence("%s.", alert));
  return losses;
}

/* Whoever gets an export has not seen our standard error. */
static json_t *list_warnings(void) {
  json_t *warnings = json_array();
  for (const GSList *link = notes_warnings(); link; link = link->next)
    json_array_append_new(warnings, printable_json(link->data));
  return warnings;
}

/* What the summary says beside its table. */
static json_t *list_remarks(const Profile *profile) {
  json_t *remarks = json_array();
  g_autofree char *from = format_time(profile->span.from_ns);
  g_autofree char *to = format_time(profile->span.to_ns);
  g_autofree char *length = format_time(profile->run_length_ns);
  if (profile_is_cut(profile))
    json_array_append_new(remarks, sentence("This is the stretch from %s to %s of a run of %s. "
                                            "What was not sampled is of the whole run.",
                                            from, to, length));
  g_autofree char *shortage = waiting_is_split(profile) ? cpu_shortage_note(profile) : NULL;
  if (shortage)
    json_array_append_new(remarks, printable_json(shortage));
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  g_autofree char *unmoved = unmoved_samples_note(totals);
  if (unmoved)
    json_array_append_new(remarks, printable_json(unmoved));
  return remarks;
}

static json_t *title_of(const Profile *profile) {
  const Process *first = first_process(profile);
  if (first && first->program != NO_ID)
    return printable_json(module_name(profile_module(profile, first->program)));
  for (Id id = 0; id < profile->modules->len; id++)
    if (profile_module(profile, id)->is_program && *profile_module(profile, id)->path != '[')
      return printable_json(module_name(profile_module(profile, id)));
  g_autofree char *name = g_path_get_basename(profile_name(profile));
  return printable_json(name);
}

json_t *describe_facts(const Profile *profile) {
  return json_pack("{so so so so so}", "remarks", list_remarks(profile), "warnings",
                   list_warnings(), "title", title_of(profile), "facts", list_facts(profile),
                   "losses", list_losses(profile));
}
