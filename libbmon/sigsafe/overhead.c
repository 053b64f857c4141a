#include "overhead.h"

#include "../bmon_losses.h"
#include "call_target.h"

CodeRange counting_code, tracking_code;

static bool is_in(CodeRange code, uintptr_t address) {
  return address >= code.start && address < code.end;
}

/* A sample just behind the call is of the return from it, and one with that return address on top
 * of the stack is in the linker's stub. */
static bool is_counting(uintptr_t pc, uintptr_t sp) {
#ifdef __x86_64__
  return is_in(counting_code, pc) || is_in(counting_code, target_of_call(pc)) ||
         is_in(counting_code, target_of_call(word_at(sp)));
#else
  return is_in(counting_code, pc);
#endif
}

const char *overhead_cause(const Thread *thread, const mcontext_t *context) {
  if (thread->errand || !(tracking_code.start || counting_code.start))
    return thread->errand;
  uintptr_t registers[REGISTER_COUNT], pc = arch_registers(context, registers);
  if (is_in(tracking_code, pc))
    return LOSS_TRACKING_HEAP;
  return counting_code.start && is_counting(pc, registers[REGISTER_SP]) ? LOSS_COUNTING_CALLS
                                                                        : NULL;
}
