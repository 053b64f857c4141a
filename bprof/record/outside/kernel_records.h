/* The records that the kernel writes into a ring, as perf_event_open(2) lays them out for the
 * fields that we ask for. */
#ifndef BPROF_RECORD_OUTSIDE_KERNEL_RECORDS_H
#define BPROF_RECORD_OUTSIDE_KERNEL_RECORDS_H

#include "record/outside/plan.h"
#include "unwind/stack_walk.h"

#include <linux/perf_event.h>

typedef struct perf_event_header RecordHeader;

/* It begins a sample, and ends every other record. */
typedef struct {
  uint32_t pid, tid;
  uint64_t time_ns; /* by CLOCK_MONOTONIC */
  uint64_t counter; /* the id of the counter that we opened, also in threads that inherited it */
} Origin;

/* Where that lies in a record. */
static inline size_t origin_offset(const RecordHeader *header) {
  return header->type == PERF_RECORD_SAMPLE ? sizeof *header : header->size - sizeof(Origin);
}

static inline const Origin *origin_of(const RecordHeader *record) {
  return (const Origin *)((const char *)record + origin_offset(record));
}

typedef struct {
  RecordHeader header;
  uint32_t pid, tid;
  uint64_t start, size, offset;
  uint32_t major, minor;
  uint64_t inode, generation;
  uint32_t protection, flags;
  char path[];
} MappingRecord;

typedef struct {
  RecordHeader header;
  uint32_t pid, tid;
  char name[];
} NameRecord;

/* Of a fork or an exit. */
typedef struct {
  RecordHeader header;
  uint32_t pid, parent_pid, tid, parent_tid;
} TaskRecord;

typedef struct {
  RecordHeader header;
  uint64_t counter, count;
} LostRecord;

/* A sample, which points into its record. */
typedef struct {
  uint64_t weight;
  bool is_in_kernel;
  bool has_registers; /* a thread that works for the kernel has none */
  bool is_32_bit;
  WalkStart start; /* with the pc as the kernel gave it */
  const uint8_t *stack;
  size_t stack_size;
  bool is_copy_full; /* the stack may go on */
} StackSample;

/* Sets the fields that decide the layout of records. */
void records_ask(const Plan *plan, struct perf_event_attr *attributes);

StackSample read_sample(const Plan *plan, const RecordHeader *record);

#endif
