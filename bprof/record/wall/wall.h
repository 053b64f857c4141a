/* --wall: samples the waiting of every process that records into a directory. When one ends, its
 * file is replaced by one that has the waiting time too. */
#ifndef BPROF_RECORD_WALL_WALL_H
#define BPROF_RECORD_WALL_WALL_H

#include "record/recorder.h"

/* NULL, with a warning, where the kernel does not tell enough. */
Recorder *wall_recorder_new(const char *directory);

#endif
