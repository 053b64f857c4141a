/* One process, from when we find it to its end, whose threads we look at through /proc. */
#ifndef BPROF_RECORD_WALL_WATCH_H
#define BPROF_RECORD_WALL_WATCH_H

#include "record/recorder.h"
#include "record/wall/journal.h"

/* What all the watches of a run share. */
typedef struct {
  Recorder *sampler;
  Journal *journal;
  UnwindTables *tables;
  uint32_t depth_limit;
  GArray *children; /* pid_t; each look appends those of the threads that have run */
  pid_t forbidden;  /* the first process whose stacks the kernel would not show, or 0 */
} Survey;

typedef struct Watch Watch;

/* `is_newborn` is false for a process that ran before the recording. NULL if it has ended. */
Watch *watch_new(Survey *survey, pid_t pid, bool is_newborn);

/* Completes its part of the journal. */
void watch_free(Watch *watch);

const SeenProcess *watch_process(const Watch *watch);

/* Looks at each thread once. The look stands for `interval_ns`, which is left out if the process
 * `is_paused`. False once it has ended. */
bool watch_look(Watch *watch, int64_t interval_ns, bool is_paused);

#endif
