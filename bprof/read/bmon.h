/* Reads bmon.out. */
#ifndef BPROF_READ_BMON_H
#define BPROF_READ_BMON_H

#include "base/input.h"
#include "model/profile.h"

/* Fills a new profile. */
bool read_bmon(Input *input, Profile *profile, GError **error);

/* The same, for a part of a recording. Its losses get no warning, since the reader of the whole
 * will give that. */
bool read_bmon_part(Input *input, Profile *profile, GError **error);

#endif
