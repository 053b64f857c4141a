/* Drops traces by what is on their stacks, or by their thread. */
#ifndef BPROF_TRANSFORM_FILTER_H
#define BPROF_TRANSFORM_FILTER_H

#include "model/profile.h"

/* Keeps the stacks that have a function or file matching `focus`, and none matching `ignore`.
 * Either may be NULL. Counted calls have no stack, so they go by their two ends. */
void filter_stacks(Profile *profile, const GRegex *focus, const GRegex *ignore);

/* Keeps the threads whose name has a match, or whose whole id is one. */
void filter_threads(Profile *profile, const GRegex *pattern);

#endif
