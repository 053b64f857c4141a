/* Drops traces by what is on their stacks, or by their thread. */
#ifndef BPROF_TRANSFORM_FILTER_H
#define BPROF_TRANSFORM_FILTER_H

#include "model/profile.h"

/* What --focus or --ignore asks for. It is unset while it has no pattern. */
typedef struct {
  GRegex *pattern; /* for the names of functions, files and modules */
  GArray *places;  /* Place; or NULL */
} FrameQuery;

/* Keeps the stacks that have a frame which `focus` finds, and none which `ignore` does. Counted
 * calls have no stack, so they go by their two ends. */
void filter_stacks(Profile *profile, const FrameQuery *focus, const FrameQuery *ignore);

/* Sets is_wrapper in each function whose name or file matches. Returns whether there is one. */
bool mark_wrappers(Profile *profile, const GRegex *pattern);

/* Keeps the threads whose name has a match, or whose whole id is one. */
void filter_threads(Profile *profile, const GRegex *pattern);

#endif
