#include "analyze/call_graph.h"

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
