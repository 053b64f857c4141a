/* The records of a bmon.out, one at a time, checked for size but not yet against each other. */
#ifndef BPROF_READ_BMON_RECORDS_H
#define BPROF_READ_BMON_RECORDS_H

#include "base/input.h"
#include "format/bmon_extras.h"
#include "model/profile.h"

typedef enum {
  RECORDS_GOING,
  RECORDS_WHOLE,
  RECORDS_BLANK, /* ended at a record whose size its writer has not stored */
  RECORDS_CUT,
  RECORDS_FAILED,
} RecordsState;

typedef struct {
  Input *input;
  RecordsState state;
  uint64_t end;
  /* The current record. Its bytes last until the next call. */
  uint64_t offset;
  const uint8_t *bytes;
  size_t size;
  union {
    BmonRecord record;
    BmonProcess process;
    BmonModule module;
    BmonThread thread;
    BmonFrame frame;
    BmonCount count;
    BmonTimedCount timed; /* of a count or a value with BMON_COUNT_TIMED */
    BmonMetric metric;
    BmonLoss loss;
    BmonCalls calls;
    BmonPace pace;
    BmonSystemCall system_call;
  };
} Records;

/* Reads the header. */
bool records_start(Records *records, Input *input, GError **error);

/* False at the end, where `state` says why. The error is set for RECORDS_FAILED. */
bool records_next(Records *records, GError **error);

/* The current record in the model's terms, with interned strings. A process has no program yet. */
Process records_process(const Records *records);
Module records_module(const Records *records);

/* The first (0) or second (1) string of a record that has text; interned, and NULL if empty. */
const char *records_text(const Records *records, int index);

/* Sets the error for a fault in the current record, and is false. */
bool records_corrupt(Records *records, const char *fault, GError **error);

/* Whether these first bytes of a file begin a bmon.out, even one that is cut inside its magic. */
bool looks_like_bmon(const uint8_t *bytes, size_t size);

#endif
