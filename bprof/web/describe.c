#include "web/describe.h"

#include "analyze/call_graph.h"
#include "analyze/noise.h"
#include "analyze/why.h"
#include "base/text.h"
#include "web/facts.h"

/* Of a line's text in tables; the source view has all of it. */
enum { EXCERPT_WIDTH = 200 };

static json_t *describe_noise(const Profile *profile, Id metric) {
  Profile shown = *profile;
  shown.metric = metric;
  Noise noise = noise_of(&shown);
  return json_pack("{sf sf sf si si sf}", "heapPeriod", noise.heap_period, "peakBias",
                   noise.peak_bias, "runError",
                   noise.freedom ? two_sided_t(noise.freedom) * noise.spread : 0.0, "runs",
                   noise.runs, "baseRuns", noise.base_runs, "baseFactor", noise.base_factor);
}

static json_t *describe_metrics(const Profile *profile) {
  json_t *metrics = json_array();
  for (Id id = 0; id < profile->metrics->len; id++) {
    const Metric *metric = profile_metric(profile, id);
    json_array_append_new(
        metrics, json_pack("{so so sf sb so}", "name", printable_json(metric->name), "unit",
                           printable_json(metric->unit), "unsampled", metric->unsampled, "hasTimes",
                           metric_has_times(metric), "noise", describe_noise(profile, id)));
  }
  return metrics;
}

static json_t *describe_threads(const Catalog *catalog) {
  json_t *threads = json_array();
  for (guint i = 0; i < catalog->threads.ids->len; i++) {
    const Thread *thread = profile_thread(catalog->profile, id_at(&catalog->threads, i));
    g_autoptr(GString) label = g_string_new(thread_label(thread) ?: "thread");
    if (thread->tid && !catalog->profile->has_base)
      g_string_append_printf(label, " (%u)", thread->tid);
    json_array_append_new(threads, printable_json(label->str));
  }
  return threads;
}

static json_t *describe_files(const Catalog *catalog, const ShownSource *sources) {
  json_t *files = json_array();
  for (guint i = 0; i < catalog->files.ids->len; i++) {
    const File *file = profile_file(catalog->profile, id_at(&catalog->files, i));
    const char *state = file->is_yours ? "yours" : file->is_found ? "foreign" : "missing";
    json_array_append_new(files, json_pack("{so ss sb ss?}", "path", printable_json(file->path),
                                           "state", state, "isEdited", file->is_edited, "resource",
                                           sources[i].resource));
  }
  return files;
}

static json_t *describe_functions(const Catalog *catalog, const Totals *totals) {
  json_t *functions = json_array();
  for (guint i = 0; i < catalog->functions.ids->len; i++) {
    Id id = id_at(&catalog->functions, i);
    const Function *function = profile_function(catalog->profile, id);
    json_array_append_new(
        functions, json_pack("{so so si sI sb sI}", "name", printable_json(function->name),
                             "module", printable_json(function->module_name), "file",
                             number_of(&catalog->files, function->file), "line",
                             (json_int_t)function->line, "isWrapper", function->is_wrapper, "calls",
                             (json_int_t)g_array_index(totals->functions, Row, id).calls));
  }
  return functions;
}

static json_t *excerpt(const SourceText *text, uint32_t number) {
  g_autofree char *line = text ? source_text_line(text, number) : NULL;
  g_autofree char *printable = text_printable(line ? g_strstrip(line) : "");
  g_autofree char *short_line = text_shorten(printable, EXCERPT_WIDTH, KEEP_START);
  return json_string(short_line);
}

/* From a source line's LineKey to its place among the rows, plus 1. */
static GHashTable *index_source_lines(const Totals *totals) {
  GHashTable *places = g_hash_table_new_full(line_key_hash, line_key_equal, g_free, NULL);
  for (guint i = 0; i < totals->lines->len; i++) {
    const Row *row = &g_array_index(totals->lines, Row, i);
    g_hash_table_insert(places,
                        g_memdup2(&(LineKey){row->file, row->line, NO_ID, NULL}, sizeof(LineKey)),
                        GUINT_TO_POINTER(i + 1));
  }
  return places;
}

static json_t *describe_lines(const Catalog *catalog, const Totals *totals,
                              const ShownSource *sources) {
  json_t *lines = json_array();
  g_autoptr(GArray) whys = whys_new(totals, MEASURE_OWN);
  g_autoptr(GHashTable) places = index_source_lines(totals);
  for (guint i = 0; i < catalog->lines->len; i++) {
    const LineKey *line = catalog->lines->pdata[i];
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, line));
    int bits = place ? g_array_index(whys, Why, place - 1).vector_bits : 0;
    json_int_t calls = place ? g_array_index(totals->lines, Row, place - 1).calls : 0;
    int32_t file = number_of(&catalog->files, line->file);
    json_array_append_new(
        lines, json_pack("{si sI si sI so so*}", "vectorBits", bits > VECTOR_BITS_SCALAR ? bits : 0,
                         "calls", calls, "file", file, "line", (json_int_t)line->line, "text",
                         excerpt(file < 0 ? NULL : sources[file].text, line->line), "name",
                         line->name ? printable_json(line->name) : NULL));
  }
  return lines;
}

static json_t *describe_names(const Catalog *catalog) {
  json_t *names = json_array();
  for (guint i = 0; i < catalog->names->len; i++)
    json_array_append_new(names, printable_json(catalog->names->pdata[i]));
  return names;
}

static json_t *describe_reasons(void) {
  json_t *reasons = json_array();
  for (Reason reason = 0; reason < REASON_COUNT; reason++)
    json_array_append_new(
        reasons, json_pack("{ss ss}", "key", REASON_KEYS[reason], "words", REASON_WORDS[reason]));
  return reasons;
}

static json_t *describe_tally(const Tally *tally) {
  return json_pack("[ffff]", tally->weight, tally->samples, tally->base_weight,
                   tally->base_samples);
}

static json_t *describe_edges(const Catalog *catalog, const Totals *totals) {
  g_autoptr(GArray) edges = edges_new(totals);
  json_t *described = json_array();
  for (guint i = 0; i < edges->len; i++) {
    const Edge *edge = &g_array_index(edges, Edge, i);
    json_array_append_new(described,
                          json_pack("{si si sf so}", "caller",
                                    number_of(&catalog->functions, edge->caller), "callee",
                                    number_of(&catalog->functions, edge->callee), "calls",
                                    (double)edge->calls, "cost", describe_tally(&edge->cost)));
  }
  return described;
}

static json_t *describe_estimate(const Catalog *catalog, Id metric) {
  Profile shown = *catalog->profile;
  shown.metric = metric;
  g_autoptr(Totals) totals = totals_new(&shown, TOTALS_BY_FUNCTION);
  json_t *inclusive = json_array();
  for (guint i = 0; i < catalog->functions.ids->len; i++) {
    const Row *row = &g_array_index(totals->functions, Row, id_at(&catalog->functions, i));
    json_array_append_new(inclusive, describe_tally(&row->cost[MEASURE_INCLUSIVE]));
  }
  return json_pack("{so so}", "inclusive", inclusive, "edges", describe_edges(catalog, totals));
}

/* The page can add up stacks, but it takes what follows from counted calls ready made. */
static json_t *describe_counted(const Catalog *catalog) {
  const Profile *profile = catalog->profile;
  if (profile->has_stacks || profile->arcs->len == 0)
    return json_null();
  json_t *counted = json_array();
  for (Id metric = 0; metric < profile->metrics->len; metric++)
    json_array_append_new(counted, describe_estimate(catalog, metric));
  return counted;
}

json_t *describe_profile(const Catalog *catalog, const ShownSource *sources) {
  const Profile *profile = catalog->profile;
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_LINE_TOO);
  json_t *description = describe_facts(profile);
  json_object_set_new(description, "isRecorded", json_boolean(profile->processes->len > 0));
  json_object_set_new(description, "isFolded",
                      json_boolean(g_strcmp0(profile->format, "folded") == 0));
  json_object_set_new(description, "hasStacks", json_boolean(profile->has_stacks));
  json_object_set_new(description, "hasBase", json_boolean(profile->has_base));
  json_object_set_new(description, "metric", json_integer(profile->metric));
  json_object_set_new(description, "metrics", describe_metrics(profile));
  json_object_set_new(description, "threads", describe_threads(catalog));
  json_object_set_new(description, "files", describe_files(catalog, sources));
  json_object_set_new(description, "functions", describe_functions(catalog, totals));
  json_object_set_new(description, "lines", describe_lines(catalog, totals, sources));
  json_object_set_new(description, "names", describe_names(catalog));
  json_object_set_new(description, "reasons", describe_reasons());
  json_object_set_new(
      description, "span",
      json_pack("[ff]", (double)profile->span.from_ns, (double)profile->span.to_ns));
  json_object_set_new(description, "counted", describe_counted(catalog));
  json_object_set_new(description, "counts",
                      json_pack("{si si si}", "samples", profile->traces->len, "stacks",
                                catalog->stacks->len, "sites", catalog->sites->len + 1));
  return description;
}

/* A character for each line, "1" where it has code. */
static json_t *describe_code(const GArray *code_lines, uint32_t count) {
  if (!code_lines)
    return json_string("");
  g_autofree char *marks = g_strnfill(count, '0');
  for (guint i = 0; i < code_lines->len; i++) {
    uint32_t line = g_array_index(code_lines, uint32_t, i);
    if (line >= 1 && line <= count)
      marks[line - 1] = '1';
  }
  return json_string(marks);
}

json_t *describe_source(const File *file, const SourceText *text) {
  uint32_t count = source_text_line_count(text);
  g_autoptr(GString) whole = g_string_new(NULL);
  for (uint32_t number = 1; number <= count; number++) {
    g_autofree char *line = source_text_line(text, number);
    g_string_append_c(g_string_append(whole, line), '\n');
  }
  return json_pack("{ss% so}", "text", whole->str, whole->len, "code",
                   describe_code(file->code_lines, count));
}
