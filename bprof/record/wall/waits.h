/* Puts the journal's waiting into a profile, beside the CPU time that a sampler has put there. */
#ifndef BPROF_RECORD_WALL_WAITS_H
#define BPROF_RECORD_WALL_WAITS_H

#include "model/profile.h"
#include "record/wall/journal.h"

/* Adds the metric "wall", and the threads and processes that only waited. `epoch_offset_ns` turns
 * the journal's times into the profile's. */
void add_waits(Profile *profile, const Journal *journal, int64_t epoch_offset_ns);

#endif
