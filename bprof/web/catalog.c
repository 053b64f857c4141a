#include "web/catalog.h"

#include "analyze/estimate.h"
#include "analyze/routine_costs.h"
#include "analyze/why.h"
#include "base/hash.h"

#include <math.h>

/* A function is hot if it has this share of any metric as its own cost. */
static const double HOT_SHARE = 0.002;

static Numbering numbering_new(const GPtrArray *table) {
  Numbering numbering = {g_array_new(FALSE, FALSE, sizeof(Id)), g_new(Id, table->len)};
  for (Id id = 0; id < table->len; id++)
    numbering.numbers[id] = NO_ID;
  return numbering;
}

static void numbering_clear(Numbering *numbering) {
  g_array_unref(numbering->ids);
  g_free(numbering->numbers);
}

static void numbering_add(Numbering *numbering, Id id) {
  if (id == NO_ID || numbering->numbers[id] != NO_ID)
    return;
  numbering->numbers[id] = numbering->ids->len;
  g_array_append_val(numbering->ids, id);
}

/* The place in `table` of an entry equal to this one, which is added if need be. A `size` other
 * than 0 adds a copy. */
static Id find_or_add(GHashTable *index, GPtrArray *table, const void *entry, size_t size) {
  void *known;
  if (g_hash_table_lookup_extended(index, entry, NULL, &known))
    return GPOINTER_TO_UINT(known);
  void *kept = size ? g_memdup2(entry, size) : (void *)entry;
  g_hash_table_insert(index, kept, GUINT_TO_POINTER(table->len));
  g_ptr_array_add(table, kept);
  return table->len - 1;
}

static guint stack_hash(const void *key) {
  const Trace *trace = key;
  uint64_t hash = trace->depth;
  for (const Id *at = trace->locations; at < trace->locations + trace->depth; at++)
    hash = hash_mix(hash, *at);
  return hash;
}

static gboolean stack_equal(const void *left, const void *right) {
  const Trace *a = left, *b = right;
  return a->depth == b->depth && a->is_truncated == b->is_truncated &&
         !memcmp(a->locations, b->locations, a->depth * sizeof(Id));
}

static void add_samples(Catalog *catalog, bool *is_reached) {
  const Profile *profile = catalog->profile;
  g_autoptr(GHashTable) index = g_hash_table_new(stack_hash, stack_equal);
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    catalog->stack_of_trace[id] = find_or_add(index, catalog->stacks, trace, 0);
    numbering_add(&catalog->threads, trace->thread);
    for (uint32_t i = 0; i < trace->depth; i++)
      is_reached[trace->locations[i]] = true;
  }
}

static void add_function(Catalog *catalog, Id function) {
  numbering_add(&catalog->functions, function);
  numbering_add(&catalog->files, profile_function(catalog->profile, function)->file);
}

static void add_hot_routines(Catalog *catalog, const Metric *metric) {
  const Profile *profile = catalog->profile;
  g_autofree double *weights = g_new0(double, profile->routines->len);
  double whole = 0;
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    double weight = trace->is_base ? 0 : fabs(metric_value(metric, id).weight);
    Id owner = cause_of_trace(profile, trace, MEASURE_OWN).location;
    Id leaf = code_place_of(profile, trace->locations[0]).routine;
    Id caller = owner == NO_ID ? NO_ID : code_place_of(profile, owner).routine;
    whole += weight;
    if (leaf != NO_ID)
      weights[leaf] += weight;
    if (caller != NO_ID && caller != leaf)
      weights[caller] += weight;
  }
  for (Id id = 0; id < profile->routines->len; id++)
    if (weights[id] > HOT_SHARE * whole)
      numbering_add(&catalog->routines, id);
}

static void add_callees(Catalog *catalog, GHashTable *names) {
  const Profile *profile = catalog->profile;
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    const char *name = activity_is_waiting(trace->activity)
                           ? trace->system_call
                           : cause_of_trace(profile, trace, MEASURE_OWN).callee;
    catalog->callee_of_trace[id] = name ? find_or_add(names, catalog->names, name, 0) : NO_ID;
  }
}

static void add_sites(Catalog *catalog, const bool *is_reached, CodeExtent extent) {
  const Profile *profile = catalog->profile;
  g_autoptr(GHashTable) lines = g_hash_table_new(line_key_hash, line_key_equal);
  g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    CodePlace code = code_place_of(profile, id);
    if (is_reached[id] && extent == CODE_OF_ALL)
      numbering_add(&catalog->routines, code.routine);
    for (uint32_t i = 0; is_reached[id] && i < location->frame_count; i++) {
      const Frame *frame = &location->frames[i];
      const char *name = code_name(profile, frame->function, id);
      LineKey line = line_key_of(profile, id, frame);
      add_function(catalog, frame->function);
      numbering_add(&catalog->files, frame->file);
      PageSite site = {catalog->functions.numbers[frame->function],
                       find_or_add(lines, catalog->lines, &line, sizeof line),
                       find_or_add(names, catalog->names, name, 0),
                       number_of(&catalog->routines, code.routine), code.instruction};
      g_array_append_val(catalog->sites, site);
    }
    catalog->first_site[id + 1] = catalog->sites->len;
  }
  add_callees(catalog, names);
}

static void add_called_functions(Catalog *catalog, bool *is_reached) {
  const Profile *profile = catalog->profile;
  for (guint i = 0; i < profile->arcs->len; i++) {
    const Arc *arc = &g_array_index(profile->arcs, Arc, i);
    add_function(catalog, physical_function(profile, arc->callee));
    if (arc->caller == NO_ID)
      continue;
    add_function(catalog, physical_function(profile, arc->caller));
    is_reached[arc->caller] |= profile->has_stacks;
  }
}

Catalog *catalog_new(const Profile *profile, CodeExtent extent) {
  Catalog *catalog = g_new(Catalog, 1);
  *catalog = (Catalog){
      .profile = profile,
      .files = numbering_new(profile->files),
      .functions = numbering_new(profile->functions),
      .threads = numbering_new(profile->threads),
      .routines = numbering_new(profile->routines),
      .callee_of_trace = g_new(Id, profile->traces->len),
      .lines = g_ptr_array_new_with_free_func(g_free),
      .names = g_ptr_array_new(),
      .sites = g_array_new(FALSE, FALSE, sizeof(PageSite)),
      .first_site = g_new0(Id, profile->locations->len + 1),
      .stacks = g_ptr_array_new(),
      .stack_of_trace = g_new(Id, profile->traces->len),
  };
  g_autofree bool *is_reached = g_new0(bool, profile->locations->len);
  add_samples(catalog, is_reached);
  for (Id id = 0; extent == CODE_OF_HOT && id < profile->metrics->len; id++)
    add_hot_routines(catalog, profile_metric(profile, id));
  add_called_functions(catalog, is_reached);
  add_sites(catalog, is_reached, extent);
  return catalog;
}

void catalog_free(Catalog *catalog) {
  numbering_clear(&catalog->files);
  numbering_clear(&catalog->functions);
  numbering_clear(&catalog->threads);
  numbering_clear(&catalog->routines);
  g_free(catalog->callee_of_trace);
  g_ptr_array_unref(catalog->lines);
  g_ptr_array_unref(catalog->names);
  g_array_unref(catalog->sites);
  g_free(catalog->first_site);
  g_ptr_array_unref(catalog->stacks);
  g_free(catalog->stack_of_trace);
  g_free(catalog);
}
