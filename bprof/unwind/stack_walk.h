/* Walks one stack, given registers and a view of the process. Both the blocked threads of --wall
 * and the stacks that the kernel copies go through here. */
#ifndef BPROF_UNWIND_STACK_WALK_H
#define BPROF_UNWIND_STACK_WALK_H

#include "unwind/process_view.h"
#include "unwind/registers.h"

typedef struct {
  const Module *module; /* lasts as long as the UnwindTables; NULL outside every module */
  uint64_t address;     /* as in bmon.out: the module's own, and inside the instruction */
} StackPlace;

typedef struct {
  Registers registers;
  bool is_in_system_call;
  uint32_t depth_limit;
  /* Return addresses that the kernel found by following frame pointers, the innermost first; or
   * none. They are used only to get across a switch of stacks in Go's runtime. */
  const uint64_t *chain;
  size_t chain_length;
} WalkStart;

typedef enum { WALK_WHOLE, WALK_TOO_DEEP, WALK_BROKEN } WalkOutcome;

/* Replaces `places` with the stack's StackPlace entries, the innermost first. */
WalkOutcome walk_stack(const ProcessView *view, const WalkStart *start, GArray *places);

#endif
