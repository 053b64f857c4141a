/* Reads pprof's protocol buffer format. */
#ifndef BPROF_READ_PPROF_H
#define BPROF_READ_PPROF_H

#include "base/input.h"
#include "model/profile.h"

/* Fills a new profile. */
bool read_pprof(Input *input, Profile *profile, GError **error);

#endif
