/* Which function calls which, inlined calls included. */
#ifndef BPROF_ANALYZE_EDGES_H
#define BPROF_ANALYZE_EDGES_H

#include "analyze/totals.h"

typedef struct {
  Id caller, callee; /* functions; equal for direct recursion */
  Tally cost;        /* of the traces with this call on their stack, each once; or the estimate */
  uint64_t calls;    /* where the profile has arcs */
} Edge;

/* An array of Edge, the largest absolute weight first. */
GArray *edges_new(const Totals *totals);

#endif
