/* Finds the project that a directory or a file belongs to, by what its build system leaves there.
 */
#ifndef BPROF_SOURCE_PROJECT_H
#define BPROF_SOURCE_PROJECT_H

#include "model/profile.h"

typedef enum { BUILT_BY_UNKNOWN, BUILT_BY_CMAKE, BUILT_BY_MESON, BUILT_BY_CARGO } BuildSystem;

typedef struct {
  BuildSystem system;
  const char *root; /* interned and real; NULL unless the build lies apart from its sources */
} Build;

/* Of the build directory at or above this absolute path. */
Build build_around(const char *directory);

/* The likely root of a program's sources, by the files that its debug data names; or NULL. The
 * files must have been placed. The result is interned. */
const char *root_of_sources(const Profile *profile);

/* How to get optimized code with debug data, such as "compile it with -g". */
const char *debug_build_advice(const char *program_path);

#endif
