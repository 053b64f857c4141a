/* Walks an interrupted stack. No register, stack word or unwind table is trusted. */
#ifndef BMON_SIGSAFE_WALK_H
#define BMON_SIGSAFE_WALK_H

#include "state.h"

typedef enum {
  WALK_WHOLE,
  WALK_TRUNCATED,
  WALK_BLOCKED, /* it needs the lock, or room in the store */
} WalkResult;

/* Makes that stack the thread's trail, unless it is blocked. */
WalkResult walk_stack(Thread *thread, const mcontext_t *context);

/* The registers that a walk needs, of a frame that has made a call and is still live. */
typedef struct {
  uintptr_t pc, sp, fp, spare;
} CallerRegisters;

/* The same, outside the handler. With `must_be_quick`, it uses only what is known already: it takes
 * no lock, and needs little stack. */
WalkResult walk_callers(Thread *thread, const CallerRegisters *from, bool must_be_quick);

/* An address as a frame's `place`. False if its module cannot be recorded now. */
bool find_place(uintptr_t address, uint64_t *place);

/* Whether an address in running code has that place, as it had before. It is quick, as above. */
bool is_still_at_place(Thread *thread, uintptr_t address, uint64_t place);

#endif
