/* Holds samples until the recording ends. A profile has each stack once for each thread, and would
 * grow all the time where threads come and go. Here they share their stacks. */
#ifndef BPROF_RECORD_OUTSIDE_SAMPLE_LOG_H
#define BPROF_RECORD_OUTSIDE_SAMPLE_LOG_H

#include "model/profile.h"
#include "record/outside/plan.h"

typedef struct {
  Profile *stacks;               /* only a table of traces that have no thread */
  GArray *traces;                /* a stack and a thread, for each trace of the profile to be */
  Metric *sources[SOURCE_COUNT]; /* only events, which count by those traces */
} SampleLog;

SampleLog *sample_log_new(void);
void sample_log_free(SampleLog *log);

/* The id of a trace for the events below. The caller keeps `known` for as long as that thread
 * lives; it starts as an empty table of direct keys. */
Id sample_log_add_trace(SampleLog *log, const Trace *trace, GHashTable *known);
void sample_log_add_event(SampleLog *log, Source source, const Event *event);

/* Adds all to the profile whose ids the traces have, with each source as the id of its metric. */
void sample_log_copy(const SampleLog *log, Profile *profile);

#endif
