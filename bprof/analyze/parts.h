/* The shown metric by thread and by module. The caller frees each array. */
#ifndef BPROF_ANALYZE_PARTS_H
#define BPROF_ANALYZE_PARTS_H

#include "analyze/tally.h"

typedef struct {
  Id id;
  Tally cost;
} Part;

/* Arrays of Part, one for every thread or module, the largest absolute weight first. */
GArray *parts_by_thread(const Profile *profile);
/* A trace counts for the module of its innermost frame. */
GArray *parts_by_module(const Profile *profile);

#endif
