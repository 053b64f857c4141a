/* Unwinds the stack that the kernel copied into a sample. */
#ifndef BPROF_RECORD_OUTSIDE_COPIED_STACK_H
#define BPROF_RECORD_OUTSIDE_COPIED_STACK_H

#include "record/outside/kernel_records.h"

typedef enum {
  STACK_WHOLE,
  STACK_CUT,        /* it goes on past the most that the kernel copies */
  STACK_AT_GAP,     /* the copy ended early, at a page that was not in memory */
  STACK_BELOW_COPY, /* a function keeps the way to its caller below the stack pointer */
  STACK_BROKEN,     /* for any other reason, its outer frames are missing */
  STACK_OUTCOME_COUNT
} StackOutcome;

/* Replaces `places` with its StackPlace entries, of which there may be none. */
StackOutcome unwind_copied_stack(const StackSample *sample, const GArray *mappings, GArray *places);

#endif
