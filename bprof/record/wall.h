/* --wall: samples the waiting of every process that records into a directory. When one ends, its
 * file is replaced by one that has the waiting time too. */
#ifndef BPROF_RECORD_WALL_H
#define BPROF_RECORD_WALL_H

#include <glib.h>
#include <stdint.h>

typedef struct Wall Wall;

/* NULL, with a warning, where the kernel does not tell enough. */
Wall *wall_new(const char *directory);
void wall_free(Wall *wall);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wall, wall_free)

/* Looks at all threads if that is due, and returns the nanoseconds until it next is. */
int64_t wall_sample(Wall *wall);

/* Completes the files of the processes that are left. */
void wall_finish(Wall *wall);

#endif
