/* Tells the user of sources that are no longer what was compiled. Each call warns once at most. */
#ifndef BPROF_SOURCE_FRESHNESS_H
#define BPROF_SOURCE_FRESHNESS_H

#include "model/profile.h"

/* `missing` is a set of the profile's interned paths. */
void warn_of_missing_sources(const Profile *profile, GHashTable *missing);

/* By checksum where the compiler recorded one, and else by time. */
void warn_of_edited_sources(const Profile *profile);

#endif
