/* The shown metric by line within each function, split into its own work and its calls. */
#ifndef BPROF_ANALYZE_CALL_SITES_H
#define BPROF_ANALYZE_CALL_SITES_H

#include "analyze/totals.h"

typedef struct {
  Frame place;
  Id callee;      /* a function; NO_ID for the self cost of the line */
  Tally cost;     /* with recursion, a trace counts only for the outermost call of a function */
  uint64_t calls; /* where the profile has arcs; else the samples that hold this call, or 0 */
} CallSite;

/* An array of CallSite, ordered by function, file, line and callee. Since no trace counts for two
 * calls of one function, the calls into a function never add up to more than its inclusive cost. */
GArray *call_sites_new(const Totals *totals);

#endif
