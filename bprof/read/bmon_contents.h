/* What the records of a bmon.out hold, once their references are checked. read/bmon.c gathers it,
 * and bmon_contents.c turns it into a profile's metrics, traces and losses. */
#ifndef BPROF_READ_BMON_CONTENTS_H
#define BPROF_READ_BMON_CONTENTS_H

#include "format/bmon_extras.h"

/* A frame of the call tree. */
typedef struct {
  Id caller; /* a node, or NO_ID */
  Id location;
  uint32_t depth;
} TreeNode;

/* What the counts and values of one trace have in common. */
typedef struct {
  Id leaf;   /* a node, or NO_ID */
  Id thread; /* in BmonContents.threads */
  uint32_t flags;
  const char *system_call;
} CountKey;

typedef struct {
  Id key;
  Id metric; /* in BmonContents.metrics; NO_ID for CPU or waiting time */
  bool is_timed;
  uint64_t from_ns, to_ns; /* from the start of its process */
  Value value;
} Count;

typedef struct {
  const char *name, *unit;
  BmonMetric record;
} NamedMetric;

typedef struct {
  Loss loss;
  Id process; /* or NO_ID */
  Id metric;  /* as in Count */
  bool takes_rest;
} RecordedLoss;

typedef struct {
  GArray *threads;   /* Thread; only those with counts reach the profile */
  GArray *nodes;     /* TreeNode */
  GPtrArray *keys;   /* CountKey, each once */
  GArray *counts;    /* Count */
  GArray *metrics;   /* NamedMetric */
  GArray *losses;    /* RecordedLoss */
  double unowned_ns; /* CPU time of processes that left no record */
} BmonContents;

BmonContents bmon_contents_new(void);
void bmon_contents_clear(BmonContents *contents);

/* Completes a profile that has the file's processes, modules and locations, and no metric yet. */
void bmon_contents_fill(const BmonContents *contents, Profile *profile);

#endif
