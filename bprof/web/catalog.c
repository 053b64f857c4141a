#include "web/catalog.h"

#include "analyze/estimate.h"
#include "base/hash.h"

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
  return a->depth == b->depth && !memcmp(a->locations, b->locations, a->depth * sizeof(Id));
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

static void add_sites(Catalog *catalog, const bool *is_reached) {
  const Profile *profile = catalog->profile;
  g_autoptr(GHashTable) lines = g_hash_table_new(line_key_hash, line_key_equal);
  g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    for (uint32_t i = 0; is_reached[id] && i < location->frame_count; i++) {
      const Frame *frame = &location->frames[i];
      const char *name = code_name(profile, frame->function, id);
      LineKey line = line_key_of(profile, id, frame);
      add_function(catalog, frame->function);
      numbering_add(&catalog->files, frame->file);
      PageSite site = {catalog->functions.numbers[frame->function],
                       find_or_add(lines, catalog->lines, &line, sizeof line),
                       find_or_add(names, catalog->names, name, 0)};
      g_array_append_val(catalog->sites, site);
    }
    catalog->first_site[id + 1] = catalog->sites->len;
  }
}

static void add_called_functions(Catalog *catalog) {
  const Profile *profile = catalog->profile;
  for (guint i = 0; i < profile->arcs->len; i++) {
    const Arc *arc = &g_array_index(profile->arcs, Arc, i);
    add_function(catalog, physical_function(profile, arc->callee));
    if (arc->caller != NO_ID)
      add_function(catalog, physical_function(profile, arc->caller));
  }
}

Catalog *catalog_new(const Profile *profile) {
  Catalog *catalog = g_new(Catalog, 1);
  *catalog = (Catalog){
      .profile = profile,
      .files = numbering_new(profile->files),
      .functions = numbering_new(profile->functions),
      .threads = numbering_new(profile->threads),
      .lines = g_ptr_array_new_with_free_func(g_free),
      .names = g_ptr_array_new(),
      .sites = g_array_new(FALSE, FALSE, sizeof(PageSite)),
      .first_site = g_new0(Id, profile->locations->len + 1),
      .stacks = g_ptr_array_new(),
      .stack_of_trace = g_new(Id, profile->traces->len),
  };
  g_autofree bool *is_reached = g_new0(bool, profile->locations->len);
  add_samples(catalog, is_reached);
  add_sites(catalog, is_reached);
  add_called_functions(catalog);
  return catalog;
}

void catalog_free(Catalog *catalog) {
  numbering_clear(&catalog->files);
  numbering_clear(&catalog->functions);
  numbering_clear(&catalog->threads);
  g_ptr_array_unref(catalog->lines);
  g_ptr_array_unref(catalog->names);
  g_array_unref(catalog->sites);
  g_free(catalog->first_site);
  g_ptr_array_unref(catalog->stacks);
  g_free(catalog->stack_of_trace);
  g_free(catalog);
}
