/* Unites the files of a run. */
#ifndef BPROF_RECORD_INSIDE_GATHER_H
#define BPROF_RECORD_INSIDE_GATHER_H

#include "model/profile.h"
#include "record/inside/collection.h"

/* Fills a new profile with all the processes, the earliest first. There may be none. A file that
 * cannot be read gets a warning, and a copy in the profile's directory. Returns false if such a
 * copy failed, so that the collection must stay. */
bool gather_run(const Collection *collection, const ProfileHome *home, Profile *run);

#endif
