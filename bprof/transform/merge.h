/* Adds one profile to another. */
#ifndef BPROF_TRANSFORM_MERGE_H
#define BPROF_TRANSFORM_MERGE_H

#include "model/profile.h"

typedef enum {
  MERGE_KEEP_THREADS,
  MERGE_JOIN_THREADS, /* forget threads and labels, so memory follows distinct stacks alone */
} MergeThreads;

/* `into` may be new. Otherwise the two shown metrics must measure the same thing, and metrics that
 * only one of the two has are dropped, since their sums would be partial. */
bool merge_profile(Profile *into, const Profile *from, MergeThreads threads, GError **error);

/* Subtracts `base`: its traces join `into` as is_base. Both must be symbolized already. */
bool merge_base(Profile *into, const Profile *base, GError **error);

#endif
