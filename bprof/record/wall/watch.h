/* One process, from its start to its exec or end, whose waiting we sample from outside. */
#ifndef BPROF_RECORD_WALL_WATCH_H
#define BPROF_RECORD_WALL_WATCH_H

#include "model/profile.h"
#include "unwind/code_file.h"

typedef struct Watch Watch;

typedef enum { WATCH_RUNNING, WATCH_FORBIDDEN, WATCH_ENDED } WatchState;

/* For the process that writes this file. NULL until the file says which that is. */
Watch *watch_new(const char *path, UnwindTables *tables);
void watch_free(Watch *watch);

/* Its record in the file, as first seen. */
const Process *watch_process(const Watch *watch);

/* Looks at each thread once. The look stands for `interval_ns`. With WATCH_ENDED, the process id is
 * gone and nobody needs the file any more. */
WatchState watch_look(Watch *watch, int64_t interval_ns);

/* False for one that ended before the first look, or that has its own numbering of processes. */
bool watch_has_seen_process(const Watch *watch);

/* The process's file with the waiting time added. NULL on error. */
Profile *watch_finish(Watch *watch, GError **error);

#endif
