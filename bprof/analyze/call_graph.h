/* Which function calls which, inlined calls included. */
#ifndef BPROF_ANALYZE_CALL_GRAPH_H
#define BPROF_ANALYZE_CALL_GRAPH_H

#include "analyze/edge_table.h"
#include "analyze/totals.h"

/* An array of Edge, the largest absolute weight first. */
GArray *edges_new(const Totals *totals);

typedef enum { SIDE_CALLERS, SIDE_CALLEES, SIDE_COUNT } Side;

typedef struct CallGraph CallGraph;

CallGraph *call_graph_new(const Totals *totals);
void call_graph_free(CallGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

/* A function's edges on one side, the heaviest first; a list of Edge that the graph owns. */
const GSList *call_graph_edges(const CallGraph *graph, Id function, Side side);

static inline Id edge_end(const Edge *edge, Side side) {
  return side == SIDE_CALLERS ? edge->caller : edge->callee;
}

#endif
