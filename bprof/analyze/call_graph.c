#include "analyze/call_graph.h"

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

struct CallGraph {
  GArray *edges;
  guint function_count;
  GSList **lists[SIDE_COUNT]; /* by function */
};

CallGraph *call_graph_new(const Totals *totals) {
  CallGraph *graph = g_new(CallGraph, 1);
  graph->edges = edges_new(totals);
  graph->function_count = totals->functions->len;
  GSList **callers = graph->lists[SIDE_CALLERS] = g_new0(GSList *, graph->function_count);
  GSList **callees = graph->lists[SIDE_CALLEES] = g_new0(GSList *, graph->function_count);
  for (guint i = graph->edges->len; i-- > 0;) {
    Edge *edge = &g_array_index(graph->edges, Edge, i);
    callers[edge->callee] = g_slist_prepend(callers[edge->callee], edge);
    callees[edge->caller] = g_slist_prepend(callees[edge->caller], edge);
  }
  return graph;
}

void call_graph_free(CallGraph *graph) {
  for (Side side = 0; side < SIDE_COUNT; side++) {
    for (Id id = 0; id < graph->function_count; id++)
      g_slist_free(graph->lists[side][id]);
    g_free(graph->lists[side]);
  }
  g_array_unref(graph->edges);
  g_free(graph);
}

const GSList *call_graph_edges(const CallGraph *graph, Id function, Side side) {
  return graph->lists[side][function];
}
