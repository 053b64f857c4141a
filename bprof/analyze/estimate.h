/* Inclusive time for a profile that has call counts and no stacks. */
#ifndef BPROF_ANALYZE_ESTIMATE_H
#define BPROF_ANALYZE_ESTIMATE_H

#include "analyze/edge_table.h"

/* The profile's arcs as an array of Edge. As in gprof, every call of a function is taken to cost
 * the same, functions that call each other count as one, and calls among them carry no time. */
GArray *estimate_edges(const Profile *profile);

#endif
