/* Gives each thread its clocks and the memory that its handler needs, and takes them back. */
#ifndef BMON_THREAD_H
#define BMON_THREAD_H

#include <stdbool.h>

/* For the one thread that a process has at start or after fork. Warns if it fails. */
bool threads_begin_first(void);
void threads_forget_after_fork(void);

/* These act on the calling thread, and are signal-safe. */
void threads_start_clocks(void);
void threads_stop_clocks(void);

#endif
