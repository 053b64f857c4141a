/* Folds recursion out of stacks: from the root, a run of frames that repeats at once is kept once.
 * abcccdedef becomes abcdef. The innermost copy gives the lines, so self and own time stay put. */
#ifndef BPROF_TRANSFORM_CANONICAL_H
#define BPROF_TRANSFORM_CANONICAL_H

#include "model/profile.h"

typedef enum {
  FOLD_FUNCTIONS, /* no function's totals change */
  FOLD_LOCATIONS, /* no line's totals change either, and no frames are needed */
} FoldUnit;

void make_stacks_canonical(Profile *profile, FoldUnit unit);

#endif
