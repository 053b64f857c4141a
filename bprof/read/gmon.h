/* Reads gmon.out, which a program built with -pg writes for gprof. */
#ifndef BPROF_READ_GMON_H
#define BPROF_READ_GMON_H

#include "base/input.h"
#include "model/profile.h"

/* Whether these first bytes of a file begin a gmon.out, even one that is cut inside its header. */
bool looks_like_gmon(const uint8_t *bytes, size_t size);

/* Fills a new profile. The file names no program, so a `program` of NULL is an error. */
bool read_gmon(Input *input, const Module *program, Profile *profile, GError **error);

#endif
