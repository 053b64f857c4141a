#include "unwind/unwind_x86.h"

enum {
  OP_CALL = 0xe8,
  OP_JUMP = 0xe9,
  OP_SHORT_JUMP = 0xeb,
  OP_INDIRECT = 0xff,
  OP_TWO_BYTES = 0x0f,
  PREFIX_BOUND = 0xf2,
  MODRM_CALL_SLOT = 0x15, /* call *SLOT(%rip) */
  MODRM_JUMP_SLOT = 0x25,
};

enum { PROLOGUE_SIZE = 64, MAX_SEARCHED_SIZE = 16384, MAX_CALL_SIZE = 7, MAX_HOPS = 3 };

bool find_function(AddressSpace *space, uint64_t address, Extent *function) {
  Code code;
  if (!space_find_code(space, address, &code) || !code.table ||
      !unwind_table_function(code.table, code.address, &function->start, &function->end))
    return false;
  function->start += address - code.address;
  function->end += address - code.address;
  return true;
}

static int32_t int32_at(const uint8_t *bytes) {
  int32_t value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

uint64_t x86_variables_size(AddressSpace *space, Extent function, uint64_t pc) {
  enum { MAX_ARGUMENT_PADDING = 16 };
  uint8_t code[PROLOGUE_SIZE + 8] = {0};
  size_t size = MIN(pc - function.start, PROLOGUE_SIZE);
  if (!space_read(space, function.start, code, size))
    return 0;
  int64_t total = 0;
  for (size_t i = 0; i < size && code[i] != OP_CALL; i++)
    if (memcmp(code + i, "\x48\x83\xec", 3) == 0) /* sub $BYTE, %rsp */
      total += (int8_t)code[i + 3];
    else if (memcmp(code + i, "\x48\x81\xec", 3) == 0) /* sub $WORD, %rsp */
      total += int32_at(code + i + 3);
    else if (memcmp(code + i, "\x48\x83\xc4\x80", 4) == 0) /* add $-128, %rsp */
      total += 128;
  return total > MAX_ARGUMENT_PADDING ? total : 0;
}

static bool holds(Extent extent, uint64_t address) {
  return address >= extent.start && address < extent.end;
}

/* Where a stub of the procedure linkage table leads; any other address stays. */
static uint64_t behind_stub(AddressSpace *space, uint64_t address) {
  uint8_t code[12];
  if (!space_read(space, address, code, sizeof code))
    return address;
  size_t i = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */
  i += code[i] == PREFIX_BOUND;
  uint64_t target;
  bool is_stub =
      code[i] == OP_INDIRECT && code[i + 1] == MODRM_JUMP_SLOT &&
      space_read(space, address + i + 6 + int32_at(code + i + 2), &target, sizeof target);
  return is_stub ? target : address;
}

/* Where the bytes would jump to, if an instruction starts there; or 0. */
static uint64_t jump_target(const uint8_t *code, uint64_t address) {
  if (code[0] == OP_JUMP)
    return address + 5 + int32_at(code + 1);
  if (code[0] == OP_TWO_BYTES && code[1] >> 4 == 8) /* conditional */
    return address + 6 + int32_at(code + 2);
  return code[0] == OP_SHORT_JUMP ? address + 2 + (int8_t)code[1] : 0;
}

/* A callee may have left by tail calls, or for the cold part that was split from it. */
static bool leads_to(AddressSpace *space, uint64_t callee, Extent function, int hops) {
  callee = behind_stub(space, callee);
  Extent extent;
  if (holds(function, callee))
    return true;
  if (hops == 0 || !find_function(space, callee, &extent) || extent.start != callee)
    return false;
  size_t size = MIN(extent.end - extent.start, MAX_SEARCHED_SIZE);
  g_autofree uint8_t *code = g_malloc0(size + MAX_CALL_SIZE);
  if (!space_read(space, callee, code, size))
    return false;
  for (size_t i = 0; i < size; i++) {
    uint64_t target = jump_target(code + i, callee + i);
    if (target && !holds(extent, target) && leads_to(space, target, function, hops - 1))
      return true;
  }
  return false;
}

/* The length of a call through a register or memory that starts at `code`, or 0. */
static size_t indirect_call_size(const uint8_t *code) {
  enum { CALL_GROUP = 2, HAS_INDEX = 4, HAS_NO_BASE = 5, REGISTER_MODE = 3 };
  unsigned mode = code[1] >> 6, base = code[1] & 7;
  if (code[0] != OP_INDIRECT || (code[1] >> 3 & 7) != CALL_GROUP)
    return 0;
  if (mode == REGISTER_MODE)
    return 2;
  size_t size = base == HAS_INDEX ? 3 : 2;
  if (base == HAS_INDEX)
    base = code[2] & 7;
  return size + (mode == 1 ? 1 : mode == 2 || base == HAS_NO_BASE ? 4 : 0);
}

static bool is_signal_return(AddressSpace *space, uint64_t address) {
  static const char sigreturn[] = "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"; /* mov $15, %rax; syscall */
  char code[sizeof sigreturn - 1];
  return space_read(space, address, code, sizeof code) && memcmp(code, sigreturn, sizeof code) == 0;
}

bool x86_returns_from(AddressSpace *space, uint64_t address, Extent function) {
  uint8_t code[MAX_CALL_SIZE + 1] = {0};
  const uint8_t *end = code + MAX_CALL_SIZE;
  Code place;
  if (!space_find_code(space, address - 1, &place) ||
      !space_read(space, address - MAX_CALL_SIZE, code, MAX_CALL_SIZE))
    return false;
  uint64_t callee = address + int32_at(end - 4);
  bool is_direct = end[-5] == OP_CALL && space_find_code(space, callee, &place);
  if (is_direct || (end[-6] == OP_INDIRECT && end[-5] == MODRM_CALL_SLOT &&
                    space_read(space, callee, &callee, sizeof callee)))
    return function.start == function.end || leads_to(space, callee, function, MAX_HOPS);
  for (size_t size = 2; size <= MAX_CALL_SIZE; size++)
    if (indirect_call_size(end - size) == size)
      return true;
  return is_signal_return(space, address);
}
