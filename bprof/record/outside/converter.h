/* Turns the kernel's records into samples, and counts what went missing. */
#ifndef BPROF_RECORD_OUTSIDE_CONVERTER_H
#define BPROF_RECORD_OUTSIDE_CONVERTER_H

#include "record/outside/copied_stack.h"
#include "record/outside/family.h"
#include "record/outside/sample_log.h"

typedef struct {
  struct {
    uint64_t samples;
    double weight;
    double repeated_weight; /* of samples that a thread's second counter took */
    double throttled_ns;
  } sources[SOURCE_COUNT];
  uint64_t lost_records;
  uint64_t stacks[STACK_OUTCOME_COUNT];
} Receipts;

typedef struct Converter Converter;

/* Adds a metric to the family's profile for each source of its plan, with the source as its id.
 * The samples go into the log. */
Converter *converter_new(Family *family, SampleLog *log);
void converter_free(Converter *converter);

/* Samples before this moment, or before this call, are dropped. */
void converter_begin(Converter *converter, int64_t now);

/* Records must come in the order of their times. */
void converter_take(Converter *converter, const RecordHeader *record, unsigned ring, Source source);

const Receipts *converter_receipts(const Converter *converter);

#endif
