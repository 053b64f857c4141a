/* What the kernel is asked to sample, how often, and how much of each stack it is to copy. */
#ifndef BPROF_RECORD_OUTSIDE_PLAN_H
#define BPROF_RECORD_OUTSIDE_PLAN_H

#include "record/request.h"

#include <glib.h>

/* CPU time is always sampled, and one event may be beside it. */
typedef enum { SOURCE_CLOCK, SOURCE_EVENT, SOURCE_COUNT } Source;

/* One of perf's generic events. */
typedef struct {
  const char *name;
  uint32_t type;
  uint64_t config;
} EventType;

typedef struct {
  const EventType *event;    /* or NULL */
  unsigned hz[SOURCE_COUNT]; /* 0 for a source that is not sampled */
  uint64_t period_ns;        /* the clock's true one */
  uint32_t depth_limit;
  bool lists_every_process; /* as one with no sample may have waiting time */
  /* The rest follows from what the kernel allows. */
  bool has_kernel;     /* samples are taken in the kernel too */
  bool has_lost_count; /* a counter tells how many of its records were dropped */
  uint32_t copy_size;
} Plan;

/* Fills in the first part. */
bool plan_make(Plan *plan, const RecordOptions *options, GError **error);

/* The size of one CPU's ring that would be ample: a power of two. */
size_t plan_ample_ring_size(const Plan *plan, unsigned cpu_count);

/* Sets copy_size to suit the rings that were granted. Returns how often they must be read. */
int64_t plan_fit_to_rings(Plan *plan, size_t ring_size);

enum { MAX_COPY_SIZE = 65528 };

/* The number in /proc/sys/kernel/NAME, or `otherwise`. */
int64_t kernel_setting(const char *name, int64_t otherwise);

#endif
