/* Samples that could not be moved back to the instruction that stalled. */
#ifndef BPROF_ANALYZE_UNMOVED_H
#define BPROF_ANALYZE_UNMOVED_H

#include "analyze/totals.h"

/* A sentence that says which and why, where they matter; else NULL. The caller frees it. */
char *unmoved_samples_note(const Totals *totals);

#endif
