#include "overhead.h"

#include "../bmon_losses.h"
#include "call_target.h"

CodeRange counting_code, forwarding_code, tracking_code;
atomic_bool has_counted_calls;
const char HEAP_ERRAND[] = LOSS_TRACKING_HEAP;

static bool is_in(CodeRange code, uintptr_t address) {
  return address >= code.start && address < code.end;
}

static bool counts_calls(uintptr_t address) {
  return is_in(counting_code, address) || (counting_code.start && is_in(forwarding_code, address));
}

/* A sample just behind the call is of the return from it, and one with that return address on top
 * of the stack is in the linker's stub. Only a program with such calls pays for this look. */
static bool is_at_counting_call(uintptr_t pc, uintptr_t sp) {
#ifdef __x86_64__
  return has_counted_calls &&
         (counts_calls(target_of_call(pc)) || counts_calls(target_of_call(word_at(sp))));
#else
  return false;
#endif
}

const char *overhead_cause(const Thread *thread, const mcontext_t *context) {
  if (thread->errand)
    return thread->errand;
  uintptr_t registers[REGISTER_COUNT], pc = arch_registers(context, registers);
  if (is_in(tracking_code, pc))
    return LOSS_TRACKING_HEAP;
  return counts_calls(pc) || is_at_counting_call(pc, registers[REGISTER_SP]) ? LOSS_COUNTING_CALLS
                                                                             : NULL;
}

/* Only the heap's errand has the stack walker in use when a signal can arrive, and a handler may
 * not jump out of malloc anyway. */
void overhead_end_for_handler(Thread *thread) {
  if (thread && thread->errand != HEAP_ERRAND)
    thread->errand = NULL;
}
