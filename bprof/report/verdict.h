/* --fail-above: whether a run has become slower than the base's by more than a limit. */
#ifndef BPROF_REPORT_VERDICT_H
#define BPROF_REPORT_VERDICT_H

#include "report/views.h"

/* Says what it finds, with the lines that grew. `is_regression` is set only beyond the error. Fails
 * where a side has nothing to compare. The base must stand for as many runs as the profile has. */
bool print_verdict(const Profile *profile, double limit_percent, const Screen *screen, FILE *out,
                   bool *is_regression, GError **error);

#endif
