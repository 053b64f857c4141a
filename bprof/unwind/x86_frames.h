/* What x86-64 machine code tells of a frame that its rules do not lead out of. Addresses are
 * run-time addresses. */
#ifndef BPROF_UNWIND_X86_FRAMES_H
#define BPROF_UNWIND_X86_FRAMES_H

#include "unwind/process_view.h"
#include "unwind/registers.h"

/* That of the function around an address. */
bool view_find_function(const ProcessView *view, uint64_t address, Extent *function);

/* How many bytes the function's prologue has set aside for its variables, at the least. */
uint64_t x86_variables_size(const ProcessView *view, Extent function, uint64_t pc);

/* Whether `address` follows a call instruction that can have led to the function, or is where a
 * signal handler returns to. */
bool x86_returns_from(const ProcessView *view, uint64_t address, Extent function);

/* Steps from innermost code that has no rules to its caller, where the code leaves no doubt. */
bool x86_step_from_bare_leaf(const ProcessView *view, bool is_in_system_call, Registers *registers);

/* The same for a caller that has no rules, where its call is followed by its plain end. */
bool x86_step_by_epilogue(const ProcessView *view, Registers *registers);

#endif
