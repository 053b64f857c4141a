/* Questions about the paths of source files. The caller frees each `char *`. */
#ifndef BPROF_SOURCE_PATHS_H
#define BPROF_SOURCE_PATHS_H

#include <glib.h>
#include <stdbool.h>

/* Without ".", doubled slashes and all but leading "..", by its text alone. "." if nothing is left.
 */
char *path_normalize(const char *path);

/* What follows `directory` in `path`, or NULL if it is not at or below it. Both are normalized. */
const char *path_below(const char *path, const char *directory);

/* The real path of the regular file at an absolute path, or NULL. */
char *path_find_file(const char *path);

/* The real path that a missing file would have. */
char *path_expected(const char *path);

/* Whether it is at or below a directory of the system's or a compiler's headers. */
bool path_is_system_header(const char *path);

/* Whether it is among the system's settings, devices and state, where nobody keeps a project. */
bool path_is_system_state(const char *path);

#endif
