/* Keeps the time that libbmon spends outside its handler off the program's lines. */
#ifndef BMON_SIGSAFE_OVERHEAD_H
#define BMON_SIGSAFE_OVERHEAD_H

#include "state.h"

typedef struct {
  uintptr_t start, end;
} CodeRange;

/* The code that counts calls, once it has counted any; and that of heap/, under --heap. */
extern CodeRange counting_code, tracking_code;

/* The loss to note for a sample that is of such time; else NULL. */
const char *overhead_cause(const Thread *thread, const mcontext_t *context);

#endif
