/* The instructions of one function, with their costs. */
#ifndef BPROF_ANALYZE_EXCERPTS_H
#define BPROF_ANALYZE_EXCERPTS_H

#include "analyze/routine_costs.h"

typedef struct {
  const Routine *routine; /* NULL for a sampled address whose code could not be read */
  Id module;              /* or NO_ID */
  ListedInstruction listed;
  const Frame *frames; /* listed.frame_count of them, the innermost first */
  CodeCost cost;
} CodeRow;

/* An array of CodeRow: each copy of the function, whole or inlined, the heaviest first and then by
 * address. `costs` is from routine_costs_new. */
GArray *code_of_function(const Profile *profile, const GArray *costs, Id function);

#endif
