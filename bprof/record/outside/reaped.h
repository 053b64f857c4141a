/* The CPU time of the children that an attached process waits for. Counters stop before a process
 * has freed its memory, so only its parent's account tells of all its time. */
#ifndef BPROF_RECORD_OUTSIDE_REAPED_H
#define BPROF_RECORD_OUTSIDE_REAPED_H

#include <glib.h>
#include <sys/types.h>

typedef struct Reaped Reaped;

/* The children that the process has by now are not recorded, and so do not count. */
Reaped *reaped_new(pid_t pid);
void reaped_free(Reaped *reaped);

/* The account vanishes with the process, so call this often. */
void reaped_look(Reaped *reaped);

/* It was at least this much. */
double reaped_ns(const Reaped *reaped);

#endif
