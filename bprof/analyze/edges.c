#include "analyze/edges.h"

#include "analyze/edge_table.h"
#include "analyze/estimate.h"
#include "base/notes.h"

static void add_sampled_calls(EdgeTable *table, const Profile *profile) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  g_autoptr(GArray) seen = g_array_new(FALSE, TRUE, sizeof(Id)); /* the last trace, plus one */
  for (Id id = 0; id < profile->traces->len; id++) {
    if (id % 4096 == 0)
      note_progress("finding calls", id, profile->traces->len);
    Tally tally = tally_of_trace(profile, id);
    if (tally_is_empty(&tally))
      continue;
    profile_trace_frames(profile, profile_trace(profile, id), frames);
    for (guint i = 1; i < frames->len; i++) {
      guint edge = edge_table_find(table, g_array_index(frames, Frame, i).function,
                                   g_array_index(frames, Frame, i - 1).function);
      if (edge >= seen->len)
        g_array_set_size(seen, edge + 1);
      if (g_array_index(seen, Id, edge) != id + 1)
        tally_add(&g_array_index(table->edges, Edge, edge).cost, &tally);
      g_array_index(seen, Id, edge) = id + 1;
    }
  }
}

static void add_counted_calls(EdgeTable *table, const Totals *totals) {
  g_autoptr(GArray) estimates = estimate_edges(totals->profile);
  for (guint i = 0; i < estimates->len; i++) {
    const Edge *estimate = &g_array_index(estimates, Edge, i);
    guint position = edge_table_find(table, estimate->caller, estimate->callee);
    Edge *edge = &g_array_index(table->edges, Edge, position);
    edge->calls += estimate->calls;
    if (totals->inclusive_is_estimate)
      tally_add(&edge->cost, &estimate->cost);
  }
}

static int compare_edges(const void *left, const void *right) {
  const Edge *a = left, *b = right;
  int sign = tally_compare(&a->cost, &b->cost);
  return sign ? sign : (a->calls < b->calls) - (a->calls > b->calls);
}

GArray *edges_new(const Totals *totals) {
  EdgeTable table = edge_table_new();
  add_sampled_calls(&table, totals->profile);
  if (totals->profile->arcs->len > 0)
    add_counted_calls(&table, totals);
  GArray *edges = edge_table_finish(&table);
  g_array_sort(edges, compare_edges);
  return edges;
}
