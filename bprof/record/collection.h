/* The private directory in which a run's processes leave their files, and its merging into one. It
 * lies where the profile will, so a run can be read from there while it lasts, or if we die. */
#ifndef BPROF_RECORD_COLLECTION_H
#define BPROF_RECORD_COLLECTION_H

#include "model/profile.h"

#include <sys/types.h>

typedef struct {
  char *destination; /* as the user would write it */
  char *directory;   /* absolute */
  int64_t start_ns;  /* since the Unix epoch */
} Collection;

Collection *collection_create(GError **error);

/* Leaves the directory as it is. */
void collection_free(Collection *collection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collection, collection_free)

void collection_remove(const Collection *collection);

/* Whether libbmon has printed a warning in one of its processes. */
bool collection_has_warning(const Collection *collection);

/* The CPU time that its processes have recorded so far. */
double collection_cpu_ns(const Collection *collection);

/* All its processes, the earliest first, as one run. There may be none. */
Profile *collection_merge(const Collection *collection, bool is_wall, GError **error);

/* Writes the run as bmon.out, or beside a bmon.out that overlapped it. Returns the path. */
char *collection_publish(const Collection *collection, const Profile *run, GError **error);

#endif
