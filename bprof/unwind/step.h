/* One step from a frame to its caller, by its rules, with registers that may be unknown. */
#ifndef BPROF_UNWIND_STEP_H
#define BPROF_UNWIND_STEP_H

#include "unwind/frame_rules.h"
#include "unwind/process_view.h"
#include "unwind/registers.h"

/* The registers change only on success. */
bool step_to_caller(const ProcessView *view, const FrameRules *rules, Registers *registers);

/* A return address without the signature that pointer authentication may have added. */
uint64_t plain_return_address(uint64_t address);

#endif
