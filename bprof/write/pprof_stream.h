/* Writes a pprof file piece by piece: Profile messages that follow each other make one. */
#ifndef BPROF_WRITE_PPROF_STREAM_H
#define BPROF_WRITE_PPROF_STREAM_H

#include "format/pprof.pb-c.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct PprofStream PprofStream;

PprofStream *pprof_stream_new(FILE *out, bool is_gzipped);

/* Writes the string table, and frees the stream. The table is last, so a cut file shows as one. */
void pprof_stream_finish(PprofStream *stream);

void pprof_stream_put(PprofStream *stream, const Pprof__Profile *piece);

/* The index of a string in the table. NULL is "". */
int64_t pprof_stream_string(PprofStream *stream, const char *string);

/* Adds a comment of a kind from format/pprof_extras.h. Its words end with NULL. */
void pprof_stream_remark(PprofStream *stream, const char *const *words);
void pprof_stream_comment(PprofStream *stream, const char *comment);

#endif
