/* Reads bmon.out. */
#ifndef BPROF_READ_BMON_H
#define BPROF_READ_BMON_H

#include "base/input.h"
#include "model/profile.h"

/* The outermost function of time that was counted after a process's file was full. */
#define OVERFLOW_FUNCTION "[profile full]"

/* Whether these first bytes of a file begin a bmon.out, even one that is cut inside its magic. */
bool looks_like_bmon(const uint8_t *bytes, size_t size);

/* Fills a new profile. */
bool read_bmon(Input *input, Profile *profile, GError **error);

/* The same, but without warnings of the losses that the file records: for a file that is only
 * copied into another, whose reader will give them. */
bool load_bmon(Input *input, Profile *profile, GError **error);

#endif
