#include "overhead.h"

#include "../bmon_losses.h"
#include "call_target.h"

CountingCode counting_code;

static bool is_counting_code(uintptr_t address) {
  return address >= counting_code.start && address < counting_code.end;
}

/* A sample just behind the call is of the return from it, and one with that return address on top
 * of the stack is in the linker's stub. */
static bool is_counting(const mcontext_t *context) {
  uintptr_t registers[REGISTER_COUNT], pc = arch_registers(context, registers);
#ifdef __x86_64__
  return is_counting_code(pc) || is_counting_code(target_of_call(pc)) ||
         is_counting_code(target_of_call(word_at(registers[REGISTER_SP])));
#else
  return is_counting_code(pc);
#endif
}

const char *overhead_cause(const Thread *thread, const mcontext_t *context) {
  return thread->errand ?: counting_code.start && is_counting(context) ? LOSS_COUNTING_CALLS : NULL;
}
