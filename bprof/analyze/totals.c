#include "analyze/totals.h"

#include "analyze/estimate.h"
#include "base/notes.h"

#include <math.h>

/* One frame of one location, with all that counting needs side by side in memory. */
typedef struct {
  Id function;
  Id line_row; /* NO_ID when lines are not asked for */
  bool is_yours;
  double weight;
} Slot;

typedef struct {
  Totals *totals;
  GArray *slots;
  uint32_t *first_slot; /* by location, and one more for the end */
  Id *function_seen;    /* by row: the last trace counted for it, plus one */
  Id *line_seen;
} Counter;

/* `keys` has room for one for each row, and backs those of `index`. */
static Id find_line_row(Totals *totals, GHashTable *index, LineKey *keys, Id location,
                        const Frame *frame) {
  LineKey *key = &keys[totals->lines->len];
  *key = line_key_of(totals->profile, location, frame);
  const LineKey *known = g_hash_table_lookup(index, key);
  if (known)
    return known - keys;
  g_hash_table_add(index, key);
  Row row = {.function = frame->function,
             .file = key->file,
             .line = key->line,
             .location = key->name ? location : NO_ID};
  g_array_append_val(totals->lines, row);
  return totals->lines->len - 1;
}

static void make_rows(Counter *counter, TotalsDetail detail) {
  Totals *totals = counter->totals;
  const Profile *profile = totals->profile;
  for (Id id = 0; id < profile->functions->len; id++) {
    const Function *function = profile_function(profile, id);
    Row row = {.function = id, .file = function->file, .line = function->line, .location = NO_ID};
    g_array_append_val(totals->functions, row);
  }
  guint most_lines = 0;
  for (Id id = 0; detail == TOTALS_BY_LINE_TOO && id < profile->locations->len; id++)
    most_lines += profile_location(profile, id)->frame_count;
  totals->lines = g_array_sized_new(FALSE, FALSE, sizeof(Row), most_lines);
  g_autofree LineKey *keys = g_new(LineKey, most_lines);
  g_autoptr(GHashTable) index = g_hash_table_new(line_key_hash, line_key_equal);
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    for (uint32_t i = 0; i < location->frame_count; i++) {
      const Frame *frame = &location->frames[i];
      Slot slot = {
          .function = frame->function,
          .line_row =
              detail == TOTALS_BY_LINE_TOO ? find_line_row(totals, index, keys, id, frame) : NO_ID,
          .is_yours = frame_is_yours(profile, frame),
      };
      g_array_append_val(counter->slots, slot);
    }
    counter->first_slot[id + 1] = counter->slots->len;
  }
}

static void charge(Totals *totals, const Slot *slot, Measure measure, const Tally *tally) {
  tally_add(&g_array_index(totals->functions, Row, slot->function).cost[measure], tally);
  if (slot->line_row != NO_ID)
    tally_add(&g_array_index(totals->lines, Row, slot->line_row).cost[measure], tally);
}

static void include_once(GArray *rows, Id *seen, Id row, Id trace, const Tally *tally) {
  if (row == NO_ID || seen[row] == trace + 1)
    return;
  seen[row] = trace + 1;
  tally_add(&g_array_index(rows, Row, row).cost[MEASURE_INCLUSIVE], tally);
}

static void count_sample(Counter *counter, Id id, const Tally *tally) {
  Totals *totals = counter->totals;
  const Trace *trace = profile_trace(totals->profile, id);
  const Slot *leaf = NULL, *owner = NULL;
  for (uint32_t i = 0; i < trace->depth; i++) {
    const uint32_t *bounds = &counter->first_slot[trace->locations[i]];
    for (uint32_t s = bounds[0]; s < bounds[1]; s++) {
      Slot *slot = &g_array_index(counter->slots, Slot, s);
      if (!leaf)
        leaf = slot;
      if (!owner && slot->is_yours)
        owner = slot;
      slot->weight += fabs(tally->weight);
      include_once(totals->functions, counter->function_seen, slot->function, id, tally);
      include_once(totals->lines, counter->line_seen, slot->line_row, id, tally);
    }
  }
  tally_add(&totals->total, tally);
  if (leaf)
    charge(totals, leaf, MEASURE_SELF, tally);
  if (owner)
    charge(totals, owner, MEASURE_OWN, tally);
  else
    tally_add(&totals->outside, tally);
  if (totals->trace_lines) {
    totals->trace_lines[2 * (size_t)id] = leaf ? leaf->line_row + 1 : 0;
    totals->trace_lines[2 * (size_t)id + 1] = owner ? owner->line_row + 1 : 0;
  }
  if (trace->is_truncated)
    tally_add(&totals->truncated, tally);
}

static void name_lines_after_heaviest(const Counter *counter) {
  GArray *lines = counter->totals->lines;
  g_autofree double *heaviest = g_new0(double, lines->len);
  for (guint s = 0; s < counter->slots->len; s++) {
    const Slot *slot = &g_array_index(counter->slots, Slot, s);
    if (slot->line_row != NO_ID && slot->weight > heaviest[slot->line_row]) {
      heaviest[slot->line_row] = slot->weight;
      g_array_index(lines, Row, slot->line_row).function = slot->function;
    }
  }
}

/* A call that the user's line inlined from elsewhere is that line's too. */
static void count_for_lines(const Counter *counter, const Arc *arc) {
  const uint32_t *bounds = &counter->first_slot[arc->caller];
  for (uint32_t s = bounds[0]; s < bounds[1]; s++) {
    const Slot *slot = &g_array_index(counter->slots, Slot, s);
    if (slot->line_row != NO_ID && (s == bounds[0] || slot->is_yours))
      g_array_index(counter->totals->lines, Row, slot->line_row).calls += arc->calls;
    if (slot->is_yours)
      return;
  }
}

static void add_counted_calls(const Counter *counter) {
  Totals *totals = counter->totals;
  const Profile *profile = totals->profile;
  for (guint i = 0; i < profile->arcs->len; i++) {
    const Arc *arc = &g_array_index(profile->arcs, Arc, i);
    Id callee = physical_function(profile, arc->callee);
    g_array_index(totals->functions, Row, callee).calls += arc->calls;
    if (profile->has_stacks && arc->caller != NO_ID)
      count_for_lines(counter, arc);
  }
  if (profile->has_stacks || profile->arcs->len == 0)
    return;
  totals->inclusive_is_estimate = true;
  g_autoptr(GArray) edges = estimate_edges(profile);
  for (guint i = 0; i < edges->len; i++) {
    const Edge *edge = &g_array_index(edges, Edge, i);
    Row *caller = &g_array_index(totals->functions, Row, edge->caller);
    tally_add(&caller->cost[MEASURE_INCLUSIVE], &edge->cost);
  }
}

Totals *totals_new(const Profile *profile, TotalsDetail detail) {
  Totals *totals = g_new0(Totals, 1);
  totals->profile = profile;
  totals->noise = noise_of(profile);
  totals->functions = g_array_sized_new(FALSE, FALSE, sizeof(Row), profile->functions->len);
  if (detail == TOTALS_BY_LINE_TOO)
    totals->trace_lines = g_new0(Id, 2 * (size_t)profile->traces->len);

  g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(Slot));
  g_autofree uint32_t *first_slot = g_new0(uint32_t, profile->locations->len + 1);
  Counter counter = {.totals = totals, .slots = slots, .first_slot = first_slot};
  make_rows(&counter, detail);
  counter.function_seen = g_new0(Id, totals->functions->len);
  counter.line_seen = g_new0(Id, totals->lines->len);
  for (Id id = 0; id < profile->traces->len; id++) {
    Tally tally = tally_of_trace(profile, id);
    if (!tally_is_empty(&tally))
      count_sample(&counter, id, &tally);
    totals->scale += fabs(tally.weight);
    if (id % 4096 == 0)
      note_progress("adding up", id, profile->traces->len);
  }
  g_free(counter.function_seen);
  g_free(counter.line_seen);

  if (totals->total.base_weight)
    totals->scale = fabs(totals->total.base_weight);
  name_lines_after_heaviest(&counter);
  add_counted_calls(&counter);
  return totals;
}

void totals_free(Totals *totals) {
  g_array_unref(totals->functions);
  g_array_unref(totals->lines);
  g_free(totals->trace_lines);
  g_free(totals);
}
