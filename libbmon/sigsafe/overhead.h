/* Keeps the time that libbmon spends outside its handler off the program's lines. */
#ifndef BMON_SIGSAFE_OVERHEAD_H
#define BMON_SIGSAFE_OVERHEAD_H

#include "state.h"

typedef struct {
  uintptr_t start, end;
} CodeRange;

/* The code that counts calls; the same in a second copy of libbmon, which passes them on to ours;
 * and that of heap/, under --heap. */
extern CodeRange counting_code, forwarding_code, tracking_code;

extern atomic_bool has_counted_calls;

/* The loss to note for a sample that is of such time; else NULL. */
const char *overhead_cause(const Thread *thread, const mcontext_t *context);

/* The cause of heap/'s errands, which is told from the others by its address. */
extern const char HEAP_ERRAND[];

/* Call it before a handler of the program's: its time is the program's own, and it may never
 * return. The thread may be NULL. */
void overhead_end_for_handler(Thread *thread);

#endif
