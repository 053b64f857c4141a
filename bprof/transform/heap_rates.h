/* A metric has one rate of sampling, from which its errors follow. */
#ifndef BPROF_TRANSFORM_HEAP_RATES_H
#define BPROF_TRANSFORM_HEAP_RATES_H

#include "model/profile.h"

/* For two profiles that are to be added or compared. The one with the finer --heap keeps its
 * weights, but gets the other's rate, and as few samples as that would have taken. */
void match_heap_rates(Profile *one, Profile *other);

#endif
