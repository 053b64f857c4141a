#include "call_target.h"

#include "modules.h"
#include "system.h"

enum { CALL_SIZE = 5, JUMP_SIZE = 6 };

static bool is_code(uintptr_t address, size_t size) {
  Module scratch;
  const Module *module = module_at(address, &scratch);
  return module && module_holds(module, address, size, PF_R | PF_X);
}

static uintptr_t relative_to(const uint8_t *end) {
  int32_t offset;
  memcpy(&offset, end - sizeof offset, sizeof offset);
  return (uintptr_t)end + offset;
}

const uint8_t *past_landing_mark(const uint8_t *code) {
  return code && memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? code + 4 : code; /* endbr64 */
}

uintptr_t word_at(uintptr_t address) {
  return address % sizeof address == 0 && is_readable((const void *)address)
             ? *(const uintptr_t *)address
             : 0;
}

uintptr_t target_of_call(uintptr_t return_address) {
  const uint8_t *end = (const uint8_t *)return_address;
  if (!is_code(return_address - JUMP_SIZE, JUMP_SIZE))
    return 0;
  if (end[-JUMP_SIZE] == 0xff && end[-CALL_SIZE] == 0x15) /* call *slot(%rip) */
    return word_at(relative_to(end));
  uintptr_t target = end[-CALL_SIZE] == 0xe8 ? relative_to(end) : 0;
  if (!is_code(target, CODE_WINDOW))
    return 0;
  const uint8_t *stub = past_landing_mark((const uint8_t *)target);
  return stub[0] == 0xff && stub[1] == 0x25 ? word_at(relative_to(stub + JUMP_SIZE)) : target;
}
