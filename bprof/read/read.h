/* Reads a profile of any format, told by its content. */
#ifndef BPROF_READ_READ_H
#define BPROF_READ_READ_H

#include "base/input.h"
#include "model/profile.h"

/* `program` is the executable that the user named, or NULL; gmon.out cannot be read without it.
 * The result has at least one metric, and its `format` and `inputs` are set. It may have no
 * samples. NULL on error. */
Profile *read_profile(Input *input, const Module *program, GError **error);

/* The same without the samples' times, so that memory follows distinct stacks alone. */
Profile *read_profile_sums(Input *input, const Module *program, GError **error);

/* The name of the profile format that the file at `path` is in, or NULL. */
const char *profile_format_of(const char *path);

#endif
