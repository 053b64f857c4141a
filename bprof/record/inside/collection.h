/* The private directory in which a run's processes leave their files. A run can be read from there
 * while it lasts, or if we die; read/unfinished.h says how it is found. */
#ifndef BPROF_RECORD_INSIDE_COLLECTION_H
#define BPROF_RECORD_INSIDE_COLLECTION_H

#include "record/inside/roll.h"
#include "record/publish.h"

typedef struct {
  char *directory; /* absolute */
  Roll *roll;
} Collection;

Collection *collection_create(const ProfileHome *home, GError **error);

/* Leaves the directory as it is. */
void collection_free(Collection *collection);

void collection_remove(const Collection *collection);

/* Removes the runs for this directory that lost their bprof, and were over before ours began.
 * Like an earlier bmon.out, they have been replaced. */
void collection_remove_abandoned(const ProfileHome *home);

#endif
