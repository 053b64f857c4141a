/* How a pprof file carries what bprof knows and the format has no field for. Other tools ignore
 * all of it. doc/formats.md describes the same conventions. */
#ifndef BPROF_FORMAT_PPROF_EXTRAS_H
#define BPROF_FORMAT_PPROF_EXTRAS_H

#include "model/profile.h"

#define LABEL_THREAD "thread"
#define LABEL_TID "tid"
#define LABEL_PID "pid"
#define LABEL_BASE "pprof::base"
#define LABEL_TRUNCATED "bprof::truncated"
#define LABEL_WHY "bprof::why" /* the reason, where the leaf's instruction does not tell */

/* Sample types that accompany a metric. */
#define COLUMN_SAMPLES "samples"
#define COLUMN_SAMPLES_SUFFIX "_samples"
#define COLUMN_FRACTION_SUFFIX "_fraction"
#define COLUMN_CALLS "calls"
#define UNIT_FRACTION "billionths"
#define FRACTIONS_PER_UNIT 1e9

/* A remark is a comment that pprof does not show: a kind, and then the words named here. */
#define REMARK_METRIC "metric" /* name, period, unsampled weight */
#define REMARK_MODULE "module" /* path, size, mtime, code hash: in place of a build id */
#define REMARK_PART "part"     /* a function's name, START_LINE:FILE as written, its own file */
/* A metric's name, the number of one of several runs, and its weight; then maybe its mean pace. */
#define REMARK_RUN "run"
#define REMARK_REPEATED "repeated"
#define REMARK_NO_STACKS "no-stacks"
#define REMARK_CORRECTED "corrected" /* the sum of the CORRECTION_ flags that were applied */
#define REMARK_ARCS "arcs" /* COLUMN_CALLS counts calls, on stacks of a callee and its caller */

/* The text of a trace's LABEL_WHY, or NULL if it needs none; and the other way. */
const char *why_label_of(const Trace *trace);
bool why_label_apply(const char *text, Trace *trace);

/* The comment for a kind and its words, which end with NULL. The caller frees it. */
char *remark_format(const char *const *words);

/* The kind and the words of a comment, or NULL if it is no remark. The caller frees them. */
GStrv remark_parse(const char *comment);

#endif
