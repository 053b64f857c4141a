#include "spot.h"

#include "system.h"

/* From the start of syscall() to the system call in it, at most. */
enum { WRAPPER_SIZE = 192 };

LibcCode libc_code;

/* Where libc sets the mask for its own ends, as in pthread_create, the time belongs to that call.
 */
static bool was_held_back(const mcontext_t *context) {
  if (!arch_just_unblocked(context))
    return false;
  uintptr_t registers[REGISTER_COUNT], pc = arch_registers(context, registers);
  return pc < libc_code.start || pc >= libc_code.end || pc - libc_code.syscall < WRAPPER_SIZE;
}

#ifdef __x86_64__
/* The processor sets the resume flag when it abandons an instruction that it has begun: at a fault,
 * or at an interrupt between two rounds of a `rep`. The page of a fault need not be readable. */
static Spot spot_of_instruction(const mcontext_t *context) {
  enum { RESUME_FLAG = 1 << 16 };
  if (!(context->gregs[REG_EFL] & RESUME_FLAG))
    return SPOT_USER;
  const uint8_t *code = (const uint8_t *)context->gregs[REG_RIP];
  if (!is_readable(code) || (code[0] != 0xf2 && code[0] != 0xf3) || !is_readable(code + 2))
    return SPOT_KERNEL;
  uint8_t operation = (code[1] & 0xf0) == 0x40 ? code[2] : code[1]; /* past a REX prefix */
  return operation >= 0xa4 && operation <= 0xaf ? SPOT_EITHER : SPOT_KERNEL;
}
#else
static Spot spot_of_instruction(const mcontext_t *context) {
  return SPOT_EITHER;
}
#endif

Spot spot_of(const mcontext_t *context, bool in_own_mask_change) {
  if (!arch_just_called_kernel(context))
    return spot_of_instruction(context);
  return !in_own_mask_change && was_held_back(context) ? SPOT_HELD_BACK : SPOT_KERNEL;
}
