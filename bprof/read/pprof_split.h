/* Splits a pprof file into small runs of top-level fields, sorted by kind. Each run is a Profile
 * message of its own. So the kinds can be decoded in the order in which they refer to each other,
 * whatever their order in the file, and the whole is never in memory in decoded form. */
#ifndef BPROF_READ_PPROF_SPLIT_H
#define BPROF_READ_PPROF_SPLIT_H

#include "base/input.h"
#include "format/pprof.pb-c.h"

typedef enum {
  PPROF_STRINGS,
  PPROF_SETTINGS, /* sample types, comments and all single fields */
  PPROF_MAPPINGS,
  PPROF_FUNCTIONS,
  PPROF_LOCATIONS,
  PPROF_SAMPLES,
  PPROF_KIND_COUNT,
} PprofKind;

typedef struct PprofRuns PprofRuns;

/* Whether these first bytes of a file are binary, and begin like a Profile message. */
bool looks_like_pprof(const uint8_t *bytes, size_t size);

/* Consumes the whole input, which must outlive the result. NULL on error. */
PprofRuns *pprof_split(Input *input, GError **error);
void pprof_runs_free(PprofRuns *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PprofRuns, pprof_runs_free)

typedef bool PprofVisit(const Pprof__Profile *run, void *data, GError **error);

/* Decodes, visits and discards each run of one kind, in the order of the file. */
bool pprof_runs_visit(PprofRuns *runs, PprofKind kind, PprofVisit *visit, void *data,
                      GError **error);

/* Sets the error for a file that breaks the format's rules, and is false. */
bool pprof_corrupt(const Input *input, const char *fault, GError **error);

#endif
