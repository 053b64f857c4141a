#include "report/json.h"

#include <math.h>

#define DUMP_FLAGS (JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

json_t *json_number_of(double number) {
  if (!isfinite(number))
    return json_null();
  return number == trunc(number) && fabs(number) < 0x1p63 ? json_integer(number)
                                                          : json_real(number);
}

json_t *json_text_of(const char *text) {
  g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
  return valid ? json_string(valid) : json_null();
}

void json_set_number(json_t *object, const char *key, double number) {
  json_object_set_new(object, key, json_number_of(number));
}

void json_set_text(json_t *object, const char *key, const char *text) {
  json_object_set_new(object, key, json_text_of(text));
}

json_t *json_named_row(const Profile *profile, const Row *row) {
  json_t *object = json_object();
  json_set_text(object, "function", code_name(profile, row->function, row->location));
  json_set_text(object, "file", row->file == NO_ID ? NULL : profile_file(profile, row->file)->path);
  json_set_number(object, "line", row->line);
  return object;
}

void json_set_waiting(json_t *object, const Split *split) {
  json_set_number(object, "runnable", split->runnable);
  json_set_number(object, "blocked", split->blocked);
  json_set_text(object, "system_call", split->system_call);
}

void json_set_why(json_t *object, const Why *why) {
  json_t *weights = json_object();
  for (Reason reason = 0; reason < REASON_COUNT; reason++)
    if (why->weights[reason] != 0)
      json_set_number(weights, REASON_KEYS[reason], why->weights[reason]);
  json_object_set_new(object, "why", weights);
  json_set_text(object, "library_function", why->library_function);
  json_object_set_new(object, "vector_bits",
                      why->vector_bits == VECTOR_BITS_NONE ? json_null()
                                                           : json_integer(why->vector_bits));
}

json_t *json_heading(const Totals *totals) {
  const Metric *metric = profile_shown_metric(totals->profile);
  json_t *heading = json_object();
  json_set_text(heading, "metric", metric->name);
  json_set_text(heading, "unit", metric->unit);
  json_set_number(heading, "total", totals->total.weight);
  json_set_number(heading, "samples", totals->total.samples);
  json_set_number(heading, "unsampled", metric->unsampled);
  json_set_number(heading, "truncated", totals->truncated.samples);
  json_set_number(heading, "outside", totals->outside.weight);
  json_object_set_new(heading, "has_stacks", json_boolean(totals->profile->has_stacks));
  json_object_set_new(heading, "inclusive_is_estimate",
                      json_boolean(totals->inclusive_is_estimate));
  json_set_number(heading, "left_out", metric->left_out);
  if (totals->noise.heap_period && !totals->profile->has_base) {
    Interval range = heap_interval(&totals->noise, &totals->total);
    json_object_set_new(heading, "total_interval", json_pack("[ff]", range.low, range.high));
  }
  if (metric->runs->len > 1) {
    json_t *runs = json_array();
    for (guint i = 0; i < metric->runs->len; i++)
      json_array_append_new(runs, json_number_of(g_array_index(metric->runs, RunTotal, i).weight));
    json_object_set_new(heading, "run_totals", runs);
  }
  if (profile_is_cut(totals->profile)) {
    json_set_number(heading, "from_ns", totals->profile->span.from_ns);
    json_set_number(heading, "to_ns", totals->profile->span.to_ns);
  }
  if (waiting_is_split(totals->profile)) {
    Split whole = split_of_profile(totals->profile);
    json_set_waiting(heading, &whole);
  }
  if (totals->profile->has_base) {
    json_set_number(heading, "base_total", totals->total.base_weight);
    json_set_number(heading, "error", change_error(totals, &totals->total));
    json_set_number(heading, "base_samples", totals->total.base_samples);
    json_object_set_new(heading, "significant",
                        json_boolean(change_is_significant(totals, &totals->total)));
  }
  return heading;
}

void json_print(json_t *heading, guint row_count, json_t *(*make_row)(guint, void *), void *data,
                FILE *out) {
  fputc('{', out);
  json_dumpf(heading, out, DUMP_FLAGS | JSON_EMBED);
  json_decref(heading);
  if (make_row) {
    fputs(",\n \"rows\": [", out);
    for (guint i = 0; i < row_count; i++) {
      json_auto_t *row = make_row(i, data);
      fputs(i ? ",\n  " : "\n  ", out);
      json_dumpf(row, out, DUMP_FLAGS);
    }
    fputc(']', out);
  }
  fputs("}\n", out);
}
