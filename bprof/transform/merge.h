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

/* The same for the parts of one run, such as its processes. The run gets every metric of every
 * part, and the wall time of a part that has none is its CPU time. */
void merge_part(Profile *run, const Profile *part, MergeThreads threads);

/* Subtracts `base`: its traces join `into` as is_base. Both must be symbolized already. */
bool merge_base(Profile *into, const Profile *base, GError **error);

/* Multiplies all weights and calls, to make a base stand for another number of runs. */
void scale_profile(Profile *profile, double factor);

#endif
