/* Walks an interrupted stack. No register, stack word or unwind table is trusted. */
#ifndef BMON_SIGSAFE_WALK_H
#define BMON_SIGSAFE_WALK_H

#include "state.h"

typedef enum {
  WALK_WHOLE,
  WALK_TRUNCATED,
  WALK_BLOCKED, /* it needs the lock, or room in the store */
} WalkResult;

/* Fills thread->places, innermost first, and sets *depth. */
WalkResult walk_stack(Thread *thread, const mcontext_t *context, size_t *depth);

#endif
