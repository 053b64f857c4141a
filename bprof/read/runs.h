/* Chooses among the bmon.out files of a directory, and tells the user of the choice. `program` is
 * the executable that the user named, or NULL for any. Results own their paths; NULL on error. */
#ifndef BPROF_READ_RUNS_H
#define BPROF_READ_RUNS_H

#include "model/module.h"

#include <glib.h>

/* Every file of the program's newest run, from the current directory or BPROFDIR. */
GPtrArray *find_newest_run(const Module *program, GError **error);

/* The bmon.out* files in `directory` that belong to this build of the program. */
GPtrArray *find_runs_in(const char *directory, const Module *program, GError **error);

#endif
