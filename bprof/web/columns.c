#include "web/columns.h"

#include "analyze/why.h"

enum { SAMPLE_IS_TRUNCATED = 1, SAMPLE_IS_BASE = 2, SELF_REASON_SHIFT = 8, OWN_REASON_SHIFT = 16 };

static void put_double(GString *bytes, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits = GUINT64_TO_LE(bits);
  g_string_append_len(bytes, (const char *)&bits, sizeof bits);
}

static void put_integer(GString *bytes, uint32_t value) {
  value = GUINT32_TO_LE(value);
  g_string_append_len(bytes, (const char *)&value, sizeof value);
}

static void put_samples(GString *bytes, const Catalog *catalog) {
  const Profile *profile = catalog->profile;
  guint count = profile->traces->len;
  for (Id metric = 0; metric < profile->metrics->len; metric++)
    for (Id id = 0; id < count; id++) {
      Value value = metric_value(profile_metric(profile, metric), id);
      put_double(bytes, value.weight);
      put_double(bytes, value.samples);
    }
  for (Id id = 0; id < count; id++)
    put_integer(bytes, catalog->stack_of_trace[id]);
  for (Id id = 0; id < count; id++)
    put_integer(bytes, number_of(&catalog->threads, profile_trace(profile, id)->thread));
  for (Id id = 0; id < count; id++) {
    const Trace *trace = profile_trace(profile, id);
    put_integer(bytes,
                (trace->is_truncated ? SAMPLE_IS_TRUNCATED : 0) |
                    (trace->is_base ? SAMPLE_IS_BASE : 0) |
                    cause_of_trace(profile, trace, MEASURE_SELF).reason << SELF_REASON_SHIFT |
                    cause_of_trace(profile, trace, MEASURE_OWN).reason << OWN_REASON_SHIFT);
  }
  for (Id id = 0; id < count; id++)
    put_integer(bytes, catalog->callee_of_trace[id]);
}

/* The last site is no frame. It stands for the missing outer ones of a truncated stack, and its
 * function, line and name each come after the last real one. */
static void put_sites(GString *bytes, const Catalog *catalog) {
  static const size_t FIELDS[] = {offsetof(PageSite, function), offsetof(PageSite, line),
                                  offsetof(PageSite, name), offsetof(PageSite, routine),
                                  offsetof(PageSite, instruction)};
  const PageSite missing = {catalog->functions.ids->len, catalog->lines->len, catalog->names->len,
                            NO_ID, NO_ID};
  for (size_t field = 0; field < G_N_ELEMENTS(FIELDS); field++)
    for (guint i = 0; i <= catalog->sites->len; i++)
      put_integer(bytes, G_STRUCT_MEMBER(Id,
                                         i < catalog->sites->len
                                             ? &g_array_index(catalog->sites, PageSite, i)
                                             : &missing,
                                         FIELDS[field]));
}

static void put_stacks(GString *bytes, const Catalog *catalog) {
  const Id *first_site = catalog->first_site;
  uint32_t start = 0;
  put_integer(bytes, start);
  for (guint s = 0; s < catalog->stacks->len; s++) {
    const Trace *stack = catalog->stacks->pdata[s];
    for (uint32_t i = 0; i < stack->depth; i++)
      start += first_site[stack->locations[i] + 1] - first_site[stack->locations[i]];
    put_integer(bytes, start += stack->is_truncated);
  }
  for (guint s = 0; s < catalog->stacks->len; s++) {
    const Trace *stack = catalog->stacks->pdata[s];
    if (stack->is_truncated)
      put_integer(bytes, catalog->sites->len);
    for (uint32_t i = stack->depth; i-- > 0;)
      for (Id site = first_site[stack->locations[i] + 1]; site-- > first_site[stack->locations[i]];)
        put_integer(bytes, site);
  }
}

GBytes *catalog_columns(const Catalog *catalog) {
  GString *bytes = g_string_new(NULL);
  put_samples(bytes, catalog);
  put_sites(bytes, catalog);
  put_stacks(bytes, catalog);
  return g_string_free_to_bytes(bytes);
}

GBytes *event_columns(const Metric *metric) {
  GString *bytes = g_string_new(NULL);
  const Event *events = (const Event *)metric->events->data, *end = events + metric->events->len;
  for (const Event *event = events; event < end; event++)
    put_double(bytes, (double)event->from_ns);
  for (const Event *event = events; event < end; event++)
    put_double(bytes, (double)(event->to_ns - event->from_ns));
  for (const Event *event = events; event < end; event++)
    put_double(bytes, event->value.weight);
  for (const Event *event = events; event < end; event++)
    put_double(bytes, event->value.samples);
  for (const Event *event = events; event < end; event++)
    put_integer(bytes, event->trace);
  return g_string_free_to_bytes(bytes);
}
