/* Tells the user of sources that are no longer what was compiled. Each call warns once at most. */
#ifndef BPROF_SOURCE_FRESHNESS_H
#define BPROF_SOURCE_FRESHNESS_H

#include "model/profile.h"

void warn_of_missing_sources(const GPtrArray *paths);

/* By checksum where the compiler recorded one, and else by time. `reported` is the set of interned
 * paths that the user has heard of already, and grows. */
void warn_of_edited_sources(Profile *profile, GHashTable *reported);

#endif
