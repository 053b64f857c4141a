/* Heckel's method: lines that occur once in each version are the same line, and matches spread
 * from them to equal neighbours. What is left is matched within the gaps between those. */
#include "source/align.h"

#include <stdbool.h>

/* How far ahead an old line is looked for inside a gap. */
enum { SEARCH_WINDOW = 200 };

/* Line numbers here start at 1. Lines 0 and count + 1 stand for the two ends of a file. */
typedef struct {
  Lines old, now;
  uint32_t *new_of, *old_of;
} Alignment;

static void match(const Alignment *alignment, uint32_t old, uint32_t now) {
  alignment->new_of[old] = now;
  alignment->old_of[now] = old;
}

static bool is_free(const Alignment *alignment, uint32_t now) {
  return now >= 1 && now <= alignment->now.count && !alignment->old_of[now];
}

/* `bits` are those of the hashes that must agree. */
static bool match_if_alike(const Alignment *alignment, uint32_t old, uint32_t now, uint32_t bits) {
  if (alignment->new_of[old] || !is_free(alignment, now) ||
      (alignment->old.hashes[old - 1] ^ alignment->now.hashes[now - 1]) & bits)
    return false;
  match(alignment, old, now);
  return true;
}

static void match_if_equal(const Alignment *alignment, uint32_t old, uint32_t now) {
  match_if_alike(alignment, old, now, UINT32_MAX);
}

/* From each hash to its only line, or to 0 if it repeats. */
static GHashTable *unique_lines(Lines lines) {
  GHashTable *unique = g_hash_table_new(NULL, NULL);
  for (uint32_t line = 1; line <= lines.count; line++) {
    void *hash = GUINT_TO_POINTER(lines.hashes[line - 1]);
    g_hash_table_insert(unique, hash,
                        GUINT_TO_POINTER(g_hash_table_contains(unique, hash) ? 0 : line));
  }
  return unique;
}

static void match_unique(const Alignment *alignment) {
  g_autoptr(GHashTable) old = unique_lines(alignment->old);
  g_autoptr(GHashTable) now = unique_lines(alignment->now);
  for (uint32_t line = 1; line <= alignment->old.count; line++) {
    void *hash = GUINT_TO_POINTER(alignment->old.hashes[line - 1]);
    if (g_hash_table_lookup(old, hash))
      match_if_equal(alignment, line, GPOINTER_TO_UINT(g_hash_table_lookup(now, hash)));
  }
}

static void spread_matches(const Alignment *alignment) {
  for (uint32_t line = 1; line <= alignment->old.count; line++)
    if (line == 1 || alignment->new_of[line - 1])
      match_if_equal(alignment, line, alignment->new_of[line - 1] + 1);
  for (uint32_t line = alignment->old.count; line >= 1; line--)
    if (alignment->new_of[line + 1])
      match_if_equal(alignment, line, alignment->new_of[line + 1] - 1);
}

static void match_within_gaps(const Alignment *alignment, uint32_t bits) {
  uint32_t after = 0;
  for (uint32_t line = 1; line <= alignment->old.count; line++) {
    for (uint32_t now = after + 1; is_free(alignment, now) && now - after <= SEARCH_WINDOW; now++)
      if (alignment->new_of[line] || match_if_alike(alignment, line, now, bits))
        break;
    if (alignment->new_of[line])
      after = alignment->new_of[line];
  }
}

/* A gap of the same size in both versions was rewritten line for line. */
static void match_rewritten(const Alignment *alignment) {
  for (uint32_t before = 0, after; before <= alignment->old.count; before = after) {
    for (after = before + 1; !alignment->new_of[after];)
      after++;
    uint32_t start = alignment->new_of[before], size = 0;
    while (size < after - before && is_free(alignment, start + size + 1))
      size++;
    if (size == after - before - 1)
      for (uint32_t i = 1; i <= size; i++)
        match(alignment, before + i, start + i);
  }
}

GArray *align_lines(Lines old, Lines now) {
  g_autofree uint32_t *new_of = g_new0(uint32_t, old.count + 2);
  g_autofree uint32_t *old_of = g_new0(uint32_t, now.count + 2);
  Alignment alignment = {old, now, new_of, old_of};
  match(&alignment, old.count + 1, now.count + 1);
  match_unique(&alignment);
  spread_matches(&alignment);
  match_within_gaps(&alignment, UINT32_MAX); /* such as an `i++;` between two edits */
  match_within_gaps(&alignment, LINE_START_BITS);
  match_rewritten(&alignment);
  return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint32_t)), new_of + 1, old.count);
}
