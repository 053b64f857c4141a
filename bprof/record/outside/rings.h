/* The buffers that the kernel writes its records into, one for each CPU, read as one stream. */
#ifndef BPROF_RECORD_OUTSIDE_RINGS_H
#define BPROF_RECORD_OUTSIDE_RINGS_H

#include "record/outside/kernel_records.h"

typedef struct Rings Rings;

/* They are as large as the plan can use and the limit on locked memory allows. */
Rings *rings_open(const Plan *plan, GError **error);
void rings_free(Rings *rings);

unsigned rings_count(const Rings *rings);
size_t rings_size(const Rings *rings); /* of each */
int ring_cpu(const Rings *rings, unsigned ring);

/* For counters to send their records to. With an event, it polls readable as the ring fills. */
int ring_descriptor(const Rings *rings, unsigned ring);

typedef void RecordVisit(const RecordHeader *record, unsigned ring, void *data);

/* Consumes the records up to a moment that has passed, in the order of their times. So whatever a
 * record depends on, such as the mapping of its code on another CPU, comes before it. */
void rings_read(Rings *rings, int64_t until_ns, RecordVisit *visit, void *data);

/* Completes the attributes with what all counters that share rings must agree in, and opens one.
 * Returns its descriptor, or -1 with errno. */
int open_perf_event(struct perf_event_attr *attributes, pid_t tid, int cpu);

/* It counts nothing, and needs no privilege. */
extern const struct perf_event_attr IDLE_EVENT;

#endif
