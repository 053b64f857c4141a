/* --info as JSON. doc/reports.md lists the keys. */
#include "analyze/losses.h"
#include "analyze/parts.h"
#include "analyze/recording.h"
#include "analyze/stacks.h"
#include "report/cells.h"
#include "report/info.h"
#include "report/json.h"

static json_t *inputs_of(const Profile *profile) {
  json_t *list = json_array();
  for (guint i = 0; i < profile->inputs->len; i++)
    json_array_append_new(list, json_text_of(profile->inputs->pdata[i]));
  return list;
}

static json_t *metrics_of(const Profile *profile) {
  json_t *list = json_array();
  for (Id id = 0; id < profile->metrics->len; id++) {
    const Metric *metric = profile_metric(profile, id);
    json_array_append_new(list, json_pack("{so so so}", "name", json_text_of(metric->name), "unit",
                                          json_text_of(metric->unit), "period",
                                          json_number_of(metric->period)));
  }
  return list;
}

static json_t *processes_of(const Profile *profile, const ViewOptions *options) {
  json_t *list = json_array();
  for (Id id = 0; id < shown_rows(options, profile->processes->len, true); id++) {
    const Process *process = profile_process(profile, id);
    json_t *object = json_object();
    json_set_number(object, "pid", process->pid);
    json_set_text(object, "host", process->host);
    json_set_text(object, "command", process->command);
    json_set_number(object, "cpu_time", process->cpu_ns);
    json_object_set_new(object, "exited", json_boolean(process->has_exited));
    json_array_append_new(list, object);
  }
  return list;
}

static void describe_thread(json_t *object, const Profile *profile, Id id) {
  const Thread *thread = profile_thread(profile, id);
  json_set_text(object, "name", thread->name);
  json_set_number(object, "tid", thread->tid);
  json_set_number(object, "pid", thread->pid);
  json_set_text(object, "start_routine", thread->start_routine);
}

static void describe_module(json_t *object, const Profile *profile, Id id) {
  const Module *module = profile_module(profile, id);
  json_set_text(object, "path", module->path);
  json_set_text(object, "build_id", module->build_id);
  json_set_text(object, "debug_data", module_state_name(module->state));
}

static json_t *list_parts(const Profile *profile, const GArray *parts, const ViewOptions *options,
                          void (*describe)(json_t *, const Profile *, Id)) {
  json_t *list = json_array();
  for (guint i = 0; i < shown_rows(options, parts->len, true); i++) {
    const Part *part = &g_array_index(parts, Part, i);
    json_t *object = json_object();
    describe(object, profile, part->id);
    json_set_number(object, "weight", part->cost.weight);
    json_set_number(object, "samples", part->cost.samples);
    json_array_append_new(list, object);
  }
  return list;
}

static json_t *threads_of(const Profile *profile, const ViewOptions *options) {
  g_autoptr(GArray) parts = parts_by_thread(profile);
  json_t *list = list_parts(profile, parts, options, describe_thread);
  g_autofree Split *splits = waiting_is_split(profile) ? split_by_thread(profile) : NULL;
  for (size_t i = 0; splits && i < json_array_size(list); i++)
    json_set_waiting(json_array_get(list, i), &splits[g_array_index(parts, Part, i).id]);
  return list;
}

static json_t *list_losses(const Profile *profile) {
  g_autoptr(GArray) losses = losses_of(profile, profile_shown_metric(profile));
  json_t *list = json_array();
  for (guint i = 0; i < losses->len; i++) {
    const LossRow *loss = &g_array_index(losses, LossRow, i);
    json_t *object = json_object();
    json_set_text(object, "cause", loss->cause);
    json_set_number(object, "weight", loss->weight);
    json_set_text(object, "description", loss->description);
    json_set_text(object, "remedy", loss->remedy);
    json_array_append_new(list, object);
  }
  return list;
}

void json_info(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  g_autoptr(GArray) modules = parts_by_module(profile);
  Recording recording = recording_of(profile);
  json_t *info = json_heading(totals);
  json_set_text(info, "format", profile->format);
  json_object_set_new(info, "inputs", inputs_of(profile));
  json_set_text(info, "command", profile_command(profile));
  json_set_text(info, "recorder", profile_recorder(profile));
  json_set_text(info, "clock", profile_clock(profile));
  json_set_number(info, "asked_hz", recording.asked_hz);
  json_set_number(info, "achieved_hz", recording.achieved_hz);
  json_object_set_new(info, "perf_refused", json_boolean(recording.perf_was_refused));
  json_object_set_new(info, "start", json_integer(profile->start_ns));
  json_object_set_new(info, "duration", json_integer(profile->duration_ns));
  json_set_number(info, "cpu_time", recording.cpu_ns);
  json_set_number(info, "paused", recording.paused_ns);
  json_set_number(info, "overflow", recording.overflow_ns);
  json_set_number(info, "runs", recording.runs);
  json_set_number(info, "stacks", count_distinct_stacks(profile));
  json_object_set_new(info, "losses", list_losses(profile));
  json_object_set_new(info, "metrics", metrics_of(profile));
  json_object_set_new(info, "processes", processes_of(profile, options));
  json_object_set_new(info, "threads", threads_of(profile, options));
  json_object_set_new(info, "modules", list_parts(profile, modules, options, describe_module));
  json_print(info, 0, NULL, NULL, out);
}
