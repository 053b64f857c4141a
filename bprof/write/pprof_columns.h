/* The sample types of a pprof file: each metric, and what has to go with it. */
#ifndef BPROF_WRITE_PPROF_COLUMNS_H
#define BPROF_WRITE_PPROF_COLUMNS_H

#include "model/profile.h"
#include "write/pprof_stream.h"

typedef struct PprofColumnSet PprofColumnSet;

/* Writes the sample types, the period and the default type. */
PprofColumnSet *pprof_put_columns(PprofStream *stream, const Profile *profile);
void pprof_columns_free(PprofColumnSet *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PprofColumnSet, pprof_columns_free)

/* These point `message` at values that last until the next call. False if all of them are 0. */
bool pprof_sample_values(PprofColumnSet *columns, Id trace, Pprof__Sample *message);
bool pprof_arc_values(PprofColumnSet *columns, const Arc *arc, Pprof__Sample *message);

#endif
