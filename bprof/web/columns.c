#include "web/columns.h"

enum { SAMPLE_IS_TRUNCATED = 1, SAMPLE_IS_BASE = 2 };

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
    put_integer(bytes, (trace->is_truncated ? SAMPLE_IS_TRUNCATED : 0) |
                           (trace->is_base ? SAMPLE_IS_BASE : 0));
  }
}

static void put_sites(GString *bytes, const GArray *sites) {
  for (guint i = 0; i < sites->len; i++)
    put_integer(bytes, g_array_index(sites, PageSite, i).function);
  for (guint i = 0; i < sites->len; i++)
    put_integer(bytes, g_array_index(sites, PageSite, i).line);
  for (guint i = 0; i < sites->len; i++)
    put_integer(bytes, g_array_index(sites, PageSite, i).name);
}

static void put_stacks(GString *bytes, const Catalog *catalog) {
  const Id *first_site = catalog->first_site;
  uint32_t start = 0;
  put_integer(bytes, start);
  for (guint s = 0; s < catalog->stacks->len; s++) {
    const Trace *stack = catalog->stacks->pdata[s];
    for (uint32_t i = 0; i < stack->depth; i++)
      start += first_site[stack->locations[i] + 1] - first_site[stack->locations[i]];
    put_integer(bytes, start);
  }
  for (guint s = 0; s < catalog->stacks->len; s++) {
    const Trace *stack = catalog->stacks->pdata[s];
    for (uint32_t i = stack->depth; i-- > 0;)
      for (Id site = first_site[stack->locations[i] + 1]; site-- > first_site[stack->locations[i]];)
        put_integer(bytes, site);
  }
}

GBytes *catalog_columns(const Catalog *catalog) {
  GString *bytes = g_string_new(NULL);
  put_samples(bytes, catalog);
  put_sites(bytes, catalog->sites);
  put_stacks(bytes, catalog);
  return g_string_free_to_bytes(bytes);
}
