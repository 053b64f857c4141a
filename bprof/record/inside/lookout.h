/* Looks now and then for descendants that run without libbmon, to learn why, and how much CPU time
 * they take. The kernel's total says neither, and misses those that nobody waits for. */
#ifndef BPROF_RECORD_INSIDE_LOOKOUT_H
#define BPROF_RECORD_INSIDE_LOOKOUT_H

#include "record/inside/collection.h"
#include "record/target.h"

/* One program that was seen to run without libbmon. */
typedef struct {
  pid_t pid;
  const char *cause; /* from bmon_losses.h */
  const char *name;  /* interned */
  double cpu_ns;     /* up to the last look at it */
  double unseen_ns;  /* the time between looks, in which it or its like may have run on */
} Unentered;

typedef struct Lookout Lookout;

/* Our children other than the target are no part of the run. */
Lookout *lookout_new(const Collection *collection, const Target *target);
void lookout_free(Lookout *lookout);

/* Looks if that is due, and returns the nanoseconds until it next is. */
int64_t lookout_attend(Lookout *lookout);

/* Takes a last look, and returns all the Unentered. The array remains the lookout's. */
const GArray *lookout_finish(Lookout *lookout);

#endif
