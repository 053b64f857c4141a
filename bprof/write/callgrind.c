/* --export=callgrind: each function's lines and calls, for KCachegrind and callgrind_annotate. */
#include "analyze/call_sites.h"
#include "base/notes.h"
#include "base/text.h"
#include "write/exports.h"
#include "write/rounding.h"

#include <inttypes.h>

#define UNKNOWN "???"

/* Costs cannot be negative here, so what is negative is a second event. */
enum { MAIN_EVENT, SECOND_EVENT, MAX_EVENT_COUNT };

typedef struct {
  FILE *out;
  const Profile *profile;
  int event_count;
  GHashTable *objects, *files, *functions; /* numbers, by interned name */
  double carries[MAX_EVENT_COUNT], totals[MAX_EVENT_COUNT];
} CallgrindWriter;

/* A name is written once, and by its number from then on. */
static void put_name(CallgrindWriter *writer, const char *key, GHashTable *numbers,
                     const char *name) {
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
  if (number) {
    fprintf(writer->out, "%s=(%u)\n", key, number);
    return;
  }
  number = g_hash_table_size(numbers) + 1;
  g_hash_table_insert(numbers, (void *)name, GUINT_TO_POINTER(number));
  g_autofree char *printable = name ? g_strstrip(text_printable(name)) : NULL;
  fprintf(writer->out, "%s=(%u) %s\n", key, number, printable && *printable ? printable : UNKNOWN);
}

static void put_file(CallgrindWriter *writer, const char *key, Id file) {
  put_name(writer, key, writer->files,
           file == NO_ID ? NULL : profile_file(writer->profile, file)->path);
}

static void put_function(CallgrindWriter *writer, const Function *function) {
  put_name(writer, "ob", writer->objects, function->module_name);
  put_file(writer, "fl", function->file);
  put_name(writer, "fn", writer->functions, function->name);
}

/* callgrind_annotate strips its directory from all paths but those of callees, and then takes one
 * function for two. So the file is named only where it differs from the call's. */
static void put_callee(CallgrindWriter *writer, const Function *callee, Id file_of_call) {
  put_name(writer, "cob", writer->objects, callee->module_name);
  if (callee->file != file_of_call)
    put_file(writer, "cfi", callee->file);
  put_name(writer, "cfn", writer->functions, callee->name);
}

static void split_cost(const Tally *cost, double *events) {
  double own = cost->weight + cost->base_weight;
  events[MAIN_EVENT] = MAX(own, 0) + MAX(-cost->base_weight, 0);
  events[SECOND_EVENT] = MAX(-own, 0) + MAX(cost->base_weight, 0);
}

static void put_cost(CallgrindWriter *writer, const CallSite *site) {
  double events[MAX_EVENT_COUNT];
  split_cost(&site->cost, events);
  fprintf(writer->out, "%" PRIu32, site->place.line);
  for (int i = 0; i < writer->event_count; i++) {
    bool is_self = site->callee == NO_ID;
    double whole = is_self ? round_with_carry(events[i], &writer->carries[i]) : round(events[i]);
    writer->totals[i] += is_self ? whole : 0;
    fprintf(writer->out, " %.0f", whole);
  }
  fputc('\n', writer->out);
}

static void put_sites(CallgrindWriter *writer, const GArray *sites) {
  Id function = NO_ID, file = NO_ID;
  for (guint i = 0; i < sites->len; i++) {
    const CallSite *site = &g_array_index(sites, CallSite, i);
    Id home = profile_function(writer->profile, site->place.function)->file;
    if (site->place.function != function) {
      fputc('\n', writer->out);
      put_function(writer, profile_function(writer->profile, function = site->place.function));
      file = home;
    }
    Id wanted = site->place.file == NO_ID ? home : site->place.file;
    if (wanted != file)
      put_file(writer, "fi", file = wanted);
    if (site->callee != NO_ID) {
      const Function *callee = profile_function(writer->profile, site->callee);
      put_callee(writer, callee, file);
      /* After calls=0, callgrind_annotate takes the call's cost for the caller's own. */
      fprintf(writer->out, "calls=%" PRIu64 " %" PRIu32 "\n", MAX(site->calls, 1), callee->line);
    }
    put_cost(writer, site);
  }
}

/* A letter, then letters and digits. */
static char *event_name(const Metric *metric) {
  GString *name = g_string_new(NULL);
  for (const char *c = metric->name; *c; c++)
    if (name->len > 0 ? g_ascii_isalnum(*c) : g_ascii_isalpha(*c))
      g_string_append_c(name, *c);
  return g_string_free(name->len > 0 ? name : g_string_append(name, "cost"), FALSE);
}

static void put_header(CallgrindWriter *writer) {
  const Profile *profile = writer->profile;
  const Metric *metric = profile_shown_metric(profile);
  fputs("# callgrind format\nversion: 1\ncreator: bprof\n", writer->out);
  if (profile->processes->len > 0 && profile_process(profile, 0)->command) {
    g_autofree char *command = text_printable(profile_process(profile, 0)->command);
    fprintf(writer->out, "cmd: %s\n", command);
  }
  g_autofree char *name = event_name(metric);
  g_autofree char *long_name = text_printable(metric->name);
  g_autofree char *unit = text_printable(metric->unit);
  fprintf(writer->out, "desc: Metric: %s (%s)\n", long_name, unit);
  fprintf(writer->out, "desc: Calls: %s\n",
          profile->arcs->len == 0 ? "samples, not counted calls"
          : profile->has_stacks   ? "counted; an uncounted one reads 1"
                                  : "counted, with estimated costs");
  fprintf(writer->out, "positions: line\nevents: %s", name);
  if (writer->event_count > 1)
    fprintf(writer->out, " %s%s", name, profile->has_base ? "Base" : "Negative");
  fputc('\n', writer->out);
}

static bool needs_second_event(const GArray *sites) {
  for (guint i = 0; i < sites->len; i++) {
    double events[MAX_EVENT_COUNT];
    split_cost(&g_array_index(sites, CallSite, i).cost, events);
    if (events[SECOND_EVENT] > 0)
      return true;
  }
  return false;
}

bool write_callgrind(const Profile *profile, FILE *out, GError **error) {
  const Metric *metric = profile_shown_metric(profile);
  if (!check_weights_fit(metric, "callgrind", error))
    return false;
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  g_autoptr(GArray) sites = call_sites_new(totals);
  g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
  CallgrindWriter writer = {.out = out,
                            .profile = profile,
                            .event_count = 1 + needs_second_event(sites),
                            .objects = objects,
                            .files = files,
                            .functions = functions};
  if (metric_has_fractions(metric))
    note_warning("callgrind holds whole numbers, so %s is rounded; its total is kept to within 1",
                 metric->name);
  if (writer.event_count > 1 && !profile->has_base)
    note_warning("callgrind holds no negative costs, so they are written as a second event");
  put_header(&writer);
  put_sites(&writer, sites);
  fputs("\ntotals:", out);
  for (int i = 0; i < writer.event_count; i++)
    fprintf(out, " %.0f", writer.totals[i]);
  fputc('\n', out);
  return true;
}
