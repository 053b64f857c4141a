/* Tells folded stacks, `perf script` text and other text apart, by the lines at the start. */
#ifndef BPROF_READ_DETECT_TEXT_H
#define BPROF_READ_DETECT_TEXT_H

#include "read/perf.h"

typedef enum { TEXT_OTHER, TEXT_FOLDED, TEXT_PERF } TextKind;

/* Consumes nothing. `layout` is set for TEXT_PERF. */
bool detect_text(Input *input, TextKind *kind, PerfLayout *layout, GError **error);

#endif
