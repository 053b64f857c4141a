/* Where `bprof --record` keeps a run until it is over: in a temporary directory, since the command
 * must not see it among the user's files. Its name tells which directory the profile is meant for.
 */
#ifndef BPROF_READ_UNFINISHED_H
#define BPROF_READ_UNFINISHED_H

#include <glib.h>

/* The one place that every reader looks in, whatever its TMPDIR. */
#define COMMON_TEMPORARY_DIRECTORY "/tmp"

/* The existing directories that may hold such a run, the best first, as real paths. `destination`
 * itself comes last. */
GPtrArray *unfinished_places(const char *destination);

/* How the names of its runs begin. */
char *unfinished_prefix(const char *destination);

/* The real paths of the runs that are meant for `destination`, and that we or its owner began. */
GPtrArray *unfinished_runs(const char *destination);

#endif
