#ifndef BPROF_BASE_PARALLEL_H
#define BPROF_BASE_PARALLEL_H

#include <glib.h>

/* Calls `job` with each index below `count`, on a few cores, and returns when all are done. The
 * other threads have the caller's signal mask. */
void run_in_parallel(guint count, void (*job)(guint index, void *data), void *data);

#endif
