/* The private directory in which a run's processes leave their files, and its merging into one. It
 * lies where the profile will, so a run can be read from there while it lasts, or if we die. */
#ifndef BPROF_RECORD_INSIDE_COLLECTION_H
#define BPROF_RECORD_INSIDE_COLLECTION_H

#include "model/profile.h"
#include "record/publish.h"

typedef struct {
  char *directory; /* absolute */
} Collection;

Collection *collection_create(const Destination *destination, GError **error);

/* Leaves the directory as it is. */
void collection_free(Collection *collection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collection, collection_free)

void collection_remove(const Collection *collection);

/* Whether libbmon has printed a warning in one of its processes. */
bool collection_has_warning(const Collection *collection);

/* Fills a new profile with all its processes, the earliest first. There may be none. */
bool collection_merge(const Collection *collection, Profile *run, GError **error);

bool collection_has_paused(const Collection *collection, pid_t pid);

#endif
