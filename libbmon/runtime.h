/* The life of a profiled process: start, fork, pause and exit. */
#ifndef BMON_RUNTIME_H
#define BMON_RUNTIME_H

#include "linkage.h"

/* Starts sampling unless that was tried before. Returns whether this process is being sampled. */
bool runtime_start(void);

/* Both are signal-safe. The second is for a process that is about to end without exit(). */
void runtime_set_paused(bool paused);
void runtime_note_exit(void);

/* The library for --heap has its own of these. The last is for a new child. */
void heap_start(void);
void heap_finish(void);
void heap_forget_after_fork(void);

EXPORTED void bmon_linked_set_paused(bool paused);

#endif
