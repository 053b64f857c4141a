/* How far a share or a difference can be trusted. */
#ifndef BPROF_ANALYZE_UNCERTAINTY_H
#define BPROF_ANALYZE_UNCERTAINTY_H

#include "analyze/totals.h"

/* The 95% interval of a tally's share of the total, for any metric. */
Interval interval_of_share(const Totals *totals, const Tally *tally);

/* The 95% error of a difference from the base, as a weight; NAN without sample counts. */
double change_error(const Totals *totals, const Tally *tally);
bool change_is_significant(const Totals *totals, const Tally *tally);

#endif
