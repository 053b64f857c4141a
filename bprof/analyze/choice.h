/* The functions that --list and --asm are asked to show. */
#ifndef BPROF_ANALYZE_CHOICE_H
#define BPROF_ANALYZE_CHOICE_H

#include "analyze/totals.h"

/* An array of Id, the heaviest first, and never empty. `what` is FILE:LINE, a name, a pattern for
 * names, or NULL for the function of the hottest line in that measure. */
GArray *choose_functions(const Totals *totals, const char *what, Measure measure, GError **error);

/* The lines of a function's own file that its sampled code covers; both 0 if there are none. */
typedef struct {
  uint32_t first, last;
} LineRange;

/* By function id. The caller frees them. */
LineRange *line_ranges_of_functions(const Profile *profile);

/* Whether two functions were compiled from the same lines, as the instances of a template are. */
bool share_their_source(const Profile *profile, Id first, Id second);

#endif
