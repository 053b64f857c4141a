/* Lines that head a ranking by inclusive cost only because every stack begins with them. */
#ifndef BPROF_ANALYZE_START_UP_H
#define BPROF_ANALYZE_START_UP_H

#include "analyze/totals.h"

/* Takes them out of the result of totals_rank, and returns how many there were. */
guint drop_start_up_lines(const Totals *totals, GPtrArray *ranked);

#endif
