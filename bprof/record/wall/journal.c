#include "record/wall/journal.h"

#include "base/hash.h"
#include "record/clock.h"

static guint hash_site(const void *key) {
  const WaitSite *site = key;
  uint64_t hash = (uintptr_t)site->thread;
  for (uint32_t i = 0; i < site->depth; i++)
    hash = hash_mix(hash, site->places[i].address);
  return hash;
}

static gboolean sites_equal(const void *left, const void *right) {
  const WaitSite *a = left, *b = right;
  return a->thread == b->thread && a->depth == b->depth && a->is_truncated == b->is_truncated &&
         a->system_call == b->system_call &&
         (a->depth == 0 || memcmp(a->places, b->places, a->depth * sizeof *a->places) == 0);
}

static void free_site(void *site) {
  g_free((void *)((WaitSite *)site)->places);
  g_free(site);
}

Journal *journal_new(guint budget) {
  Journal journal = {.processes = g_ptr_array_new_with_free_func(g_free),
                     .threads = g_ptr_array_new_with_free_func(g_free),
                     .sites = g_hash_table_new_full(hash_site, sites_equal, free_site, NULL),
                     .spans = g_array_new(FALSE, FALSE, sizeof(Span)),
                     .budget = budget,
                     .limit = budget,
                     .resolution_ns = 8 * MILLISECOND_NS};
  return g_memdup2(&journal, sizeof journal);
}

void journal_free(Journal *journal) {
  g_array_unref(journal->spans);
  g_hash_table_unref(journal->sites);
  g_ptr_array_unref(journal->threads);
  g_ptr_array_unref(journal->processes);
  g_free(journal);
}

SeenProcess *journal_add_process(Journal *journal, const SeenProcess *process) {
  SeenProcess *copy = g_memdup2(process, sizeof *process);
  g_ptr_array_add(journal->processes, copy);
  return copy;
}

SeenThread *journal_add_thread(Journal *journal, const SeenThread *thread) {
  SeenThread *copy = g_memdup2(thread, sizeof *thread);
  g_ptr_array_add(journal->threads, copy);
  return copy;
}

const WaitSite *journal_add_site(Journal *journal, const WaitSite *site) {
  WaitSite *known = g_hash_table_lookup(journal->sites, site);
  if (known)
    return known;
  known = g_memdup2(site, sizeof *site);
  known->places = g_memdup2(site->places, site->depth * sizeof *site->places);
  g_hash_table_add(journal->sites, known);
  return known;
}

/* Spans are joined if they start in the same step of the resolution, and end in the same one. */
typedef struct {
  const WaitSite *site;
  int64_t kind, first_step, last_step;
} SpanKey;

static guint hash_span_key(const void *entry) {
  const SpanKey *key = entry;
  return hash_mix(hash_mix(hash_mix((uintptr_t)key->site, key->kind), key->first_step),
                  key->last_step);
}

static gboolean span_keys_equal(const void *left, const void *right) {
  return memcmp(left, right, sizeof(SpanKey)) == 0;
}

/* Returns the number of steps that the spans cover. */
static int64_t join_spans(Journal *journal) {
  Span *spans = (Span *)journal->spans->data;
  g_autofree SpanKey *keys = g_new(SpanKey, journal->spans->len);
  g_autoptr(GHashTable) kept = g_hash_table_new(hash_span_key, span_keys_equal);
  int64_t first_step = INT64_MAX, last_step = 0;
  guint count = 0;
  for (guint i = 0; i < journal->spans->len; i++) {
    Span span = spans[i];
    keys[count] = (SpanKey){span.site, span.kind, span.from_ns / journal->resolution_ns,
                            span.to_ns / journal->resolution_ns};
    first_step = MIN(first_step, keys[count].first_step);
    last_step = MAX(last_step, keys[count].last_step);
    const SpanKey *known = g_hash_table_lookup(kept, &keys[count]);
    if (!known) {
      g_hash_table_add(kept, &keys[count]);
      spans[count++] = span;
      continue;
    }
    Span *joined = &spans[known - keys];
    joined->from_ns = MIN(joined->from_ns, span.from_ns);
    joined->to_ns = MAX(joined->to_ns, span.to_ns);
    joined->weight_ns += span.weight_ns;
    joined->samples += span.samples;
  }
  g_array_set_size(journal->spans, count);
  return last_step - first_step + 1;
}

void journal_add_span(Journal *journal, const Span *span) {
  /* With fewer steps than this left, there is little to gain and the timeline to lose. */
  enum { FEWEST_STEPS = 8 };
  if (span->weight_ns <= 0)
    return;
  g_array_append_vals(journal->spans, span, 1);
  if (journal->spans->len < journal->limit)
    return;
  while (join_spans(journal) > FEWEST_STEPS && journal->spans->len > journal->budget / 2)
    journal->resolution_ns *= 2;
  journal->limit = MAX(journal->budget, 2 * journal->spans->len);
}
