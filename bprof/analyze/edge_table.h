/* Edges, found by caller and callee, while they are being added up. */
#ifndef BPROF_ANALYZE_EDGE_TABLE_H
#define BPROF_ANALYZE_EDGE_TABLE_H

#include "analyze/tally.h"

typedef struct {
  Id caller, callee; /* functions; equal for direct recursion */
  Tally cost;        /* of the traces with this call on their stack, each once; or the estimate */
  int64_t calls;     /* where the profile has arcs */
} Edge;

typedef struct {
  GArray *edges;
  GHashTable *index;
} EdgeTable;

EdgeTable edge_table_new(void);

/* The edge's position in `edges`; a new one is empty. */
guint edge_table_find(EdgeTable *table, Id caller, Id callee);

/* Frees the index, and hands over the edges. */
GArray *edge_table_finish(EdgeTable *table);

#endif
