#include "analyze/call_sites.h"

#include "analyze/call_graph.h"
#include "analyze/estimate.h"
#include "base/hash.h"

typedef struct {
  CallSite site;
  Id last_sample; /* plus one */
} Entry;

static guint site_hash(const void *key) {
  const CallSite *site = key;
  return hash_mix(
      hash_mix(hash_mix(site->place.function, (uint64_t)site->place.file << 32), site->place.line),
      site->callee);
}

static int compare_sites(const void *left, const void *right) {
  const CallSite *a = left, *b = right;
  const Id ours[] = {a->place.function, a->place.file, a->place.line, a->callee + 1};
  const Id theirs[] = {b->place.function, b->place.file, b->place.line, b->callee + 1};
  for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
    if (ours[i] != theirs[i])
      return ours[i] < theirs[i] ? -1 : 1;
  return 0;
}

static gboolean site_equal(const void *left, const void *right) {
  return compare_sites(left, right) == 0;
}

static Entry *find_entry(GHashTable *entries, Frame place, Id callee) {
  Entry key = {.site = {.place = place, .callee = callee}};
  Entry *entry = g_hash_table_lookup(entries, &key);
  if (!entry) {
    entry = g_memdup2(&key, sizeof key);
    g_hash_table_add(entries, entry);
  }
  return entry;
}

/* `entered` holds, for each function, the last trace in which it was met, plus one. */
static void add_sample(GHashTable *entries, const GArray *frames, Id trace, const Tally *tally,
                       bool counts_samples, Id *entered) {
  const Frame *leaf = (const Frame *)frames->data;
  for (const Frame *caller = leaf + frames->len - 1; caller > leaf; caller--) {
    Id callee = caller[-1].function;
    Entry *entry = find_entry(entries, *caller, callee);
    entered[caller->function] = trace + 1;
    if (entered[callee] != trace + 1)
      tally_add(&entry->site.cost, tally);
    if (entry->last_sample != trace + 1 && counts_samples)
      entry->site.calls += MIN(tally->samples, UINT32_MAX);
    entry->last_sample = trace + 1;
  }
  tally_add(&find_entry(entries, *leaf, NO_ID)->site.cost, tally);
}

static void add_exact_calls(GHashTable *entries, const Profile *profile) {
  for (guint i = 0; i < profile->arcs->len; i++) {
    const Arc *arc = &g_array_index(profile->arcs, Arc, i);
    if (arc->caller != NO_ID && arc->calls > 0)
      find_entry(entries, profile_location(profile, arc->caller)->frames[0],
                 physical_function(profile, arc->callee))
          ->site.calls += arc->calls;
  }
}

/* Without stacks, an arc does not tell the line of its call, so it stands on the caller's first. */
static void add_counted_calls(GHashTable *entries, const Totals *totals) {
  g_autoptr(GArray) edges = edges_new(totals);
  for (guint i = 0; i < edges->len; i++) {
    const Edge *edge = &g_array_index(edges, Edge, i);
    if (edge->calls == 0)
      continue;
    const Function *caller = profile_function(totals->profile, edge->caller);
    Entry *entry =
        find_entry(entries, (Frame){edge->caller, caller->file, caller->line}, edge->callee);
    entry->site.calls = edge->calls;
    if (totals->inclusive_is_estimate && entry->last_sample == 0)
      entry->site.cost = edge->cost;
  }
}

GArray *call_sites_new(const Totals *totals) {
  const Profile *profile = totals->profile;
  g_autoptr(GHashTable) entries = g_hash_table_new_full(site_hash, site_equal, g_free, NULL);
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  g_autofree Id *entered = g_new0(Id, profile->functions->len);
  for (Id id = 0; id < profile->traces->len; id++) {
    Tally tally = tally_of_trace(profile, id);
    profile_trace_frames(profile, profile_trace(profile, id), frames);
    if (!tally_is_empty(&tally) && frames->len > 0)
      add_sample(entries, frames, id, &tally, profile->arcs->len == 0, entered);
  }
  if (profile->has_stacks)
    add_exact_calls(entries, profile);
  else if (profile->arcs->len > 0)
    add_counted_calls(entries, totals);

  GArray *sites = g_array_sized_new(FALSE, FALSE, sizeof(CallSite), g_hash_table_size(entries));
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, entries);
  for (void *entry; g_hash_table_iter_next(&iterator, &entry, NULL);)
    g_array_append_val(sites, ((Entry *)entry)->site);
  g_array_sort(sites, compare_sites);
  return sites;
}
