/* Reads folded stacks: `root;...;leaf WEIGHT` on each line. */
#ifndef BPROF_READ_FOLDED_H
#define BPROF_READ_FOLDED_H

#include "base/input.h"
#include "model/profile.h"

/* The line has no blanks around it. */
bool looks_like_folded_line(const char *text);

/* Fills a new profile. */
bool read_folded(Input *input, Profile *profile, GError **error);

#endif
