#include "bare_code.h"

#include "../bmon_epilogue.h"
#include "call_target.h"
#include "system.h"

#ifdef __x86_64__

enum { MOST_PUSHES = 8, LONGEST_LEAF = 16 << 10 };

/* Bytes that only look like it cost a caller, and no more. */
static bool may_move_stack(const uint8_t *code, const uint8_t *end) {
  for (; code + 2 < end; code++) {
    bool is_constant = code[1] == 0x81 || code[1] == 0x83; /* as in sub $n,%rsp */
    if ((code[0] & 0xfb) == 0x48 &&
        (((is_constant || code[1] == 0x29 || code[1] == 0x89) && (code[2] & 0xc7) == 0xc4) ||
         ((code[1] == 0x8d || code[1] == 0x8b || code[1] == 0x2b) && code[0] == 0x48 &&
          (code[2] & 0x38) == 0x20)))
      return true;
  }
  return false;
}

/* Of a frame that has so many bytes below its return address, and has changed no register. */
static Rule rule_for_frame(int32_t size) {
  return (Rule){.cfa = {.base = REGISTER_SP, .offset = size + 8},
                .pc = {.base = BASE_CFA, .offset = -8, .load = true},
                .fp = {.base = REGISTER_FP},
                .spare = {.base = REGISTER_SPARE}};
}

/* Whether the code from `entry` to `pc` has pushed exactly so many registers, and nothing else. */
static bool has_pushed(const uint8_t *entry, const uint8_t *pc, int count, Rule *rule) {
  *rule = rule_for_frame(8 * count);
  const uint8_t *code = past_landing_mark(entry);
  int pushes = 0;
  for (; code < pc && (code[code[0] == 0x41] & 0xf8) == 0x50; code += 1 + (code[0] == 0x41)) {
    Formula slot = {.base = BASE_CFA, .offset = -8 * (++pushes + 1), .load = true};
    rule->fp = code[0] == 0x55 ? slot : rule->fp;
    rule->spare = code[0] == 0x53 ? slot : rule->spare;
    if (code + 4 <= pc && memcmp(code, "\x55\x48\x89\xe5", 4) == 0) /* and mov %rsp,%rbp */
      code += 3;
  }
  return pushes == count && !may_move_stack(code, pc);
}

bool find_bare_leaf_rule(const Module *module, uintptr_t pc, uintptr_t sp, Rule *rule) {
  for (int count = 0; count <= MOST_PUSHES; count++) {
    uintptr_t entry = target_of_call(word_at(sp + count * sizeof sp));
    if (entry && pc - entry < LONGEST_LEAF &&
        module_holds(module, entry, pc - entry + 4, PF_R | PF_X))
      return has_pushed((const uint8_t *)entry, (const uint8_t *)pc, count, rule);
  }
  return false;
}

bool find_epilogue_rule(const Module *module, uintptr_t pc, Rule *rule) {
  size_t length = EPILOGUE_MOST_BYTES;
  while (length > 0 && !module_holds(module, pc, length, PF_R | PF_X))
    length--;
  Epilogue epilogue;
  if (!read_epilogue((const uint8_t *)pc, length, &epilogue))
    return false;
  *rule = rule_for_frame(epilogue.size);
  if (epilogue.frame_pointer >= 0)
    rule->fp = (Formula){.base = REGISTER_SP, .offset = epilogue.frame_pointer, .load = true};
  return true;
}

#else

/* The link register may be stale, and nothing here can prove that it is not. */
bool find_bare_leaf_rule(const Module *module, uintptr_t pc, uintptr_t sp, Rule *rule) {
  return false;
}

bool find_epilogue_rule(const Module *module, uintptr_t pc, Rule *rule) {
  return false;
}

#endif
