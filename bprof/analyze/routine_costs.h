/* The shown metric by routine and by instruction. A base is left out, as its code is another. */
#ifndef BPROF_ANALYZE_ROUTINE_COSTS_H
#define BPROF_ANALYZE_ROUTINE_COSTS_H

#include "analyze/tally.h"
#include "model/routine.h"

typedef struct {
  Tally self;
  Tally inclusive; /* of a call, with all that it calls */
} CodeCost;

typedef struct {
  Id routine;
  CodeCost total;
  CodeCost *instructions; /* one for each of the routine's */
} RoutineCost;

/* An array of RoutineCost by routine id, which owns what they point to. */
GArray *routine_costs_new(const Profile *profile);

/* The instruction that a location lies in. Both ids are NO_ID if its code is not listed. */
typedef struct {
  Id routine, instruction;
} CodePlace;
CodePlace code_place_of(const Profile *profile, Id location);

#endif
