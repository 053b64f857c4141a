#include "unwind/x86_frames.h"

#include "bmon_epilogue.h"

enum { WORD = sizeof(uint64_t), PROLOGUE_SIZE = 64, MAX_CALL_SIZE = 7, MAX_HOPS = 3 };

bool view_find_function(const ProcessView *view, uint64_t address, Extent *function) {
  Code code;
  if (!view_find_code(view, address, &code) || !code.file ||
      !code_file_function(code.file, code.address, function))
    return false;
  function->start += code.bias;
  function->end += code.bias;
  return true;
}

/* An instruction with its bytes, and with run-time addresses. */
typedef struct {
  Instruction instruction;
  const uint8_t *bytes;
} Decoded;

static bool decode(const ProcessView *view, uint64_t address, Decoded *decoded) {
  Code code;
  Instruction *instruction = &decoded->instruction;
  if (!view_find_code(view, address, &code) || !code.file ||
      !code_file_bytes(code.file, code.address, &decoded->bytes) ||
      !code_file_decode(code.file, code.address, instruction))
    return false;
  instruction->target += instruction->target ? code.bias : 0;
  instruction->data_address += instruction->data_address ? code.bias : 0;
  return true;
}

static bool starts_with(const Decoded *decoded, const char *bytes) {
  return decoded->instruction.length >= strlen(bytes) &&
         memcmp(decoded->bytes, bytes, strlen(bytes)) == 0;
}

typedef struct {
  int64_t pushed_size, variables_size;
  int64_t frame_pointer_depth; /* how far below the return address it was pushed; or 0 */
} Prologue;

static void note_stack_change(const Decoded *decoded, Prologue *prologue) {
  enum { PUSH = 0x50, REGISTER_BITS = 7 };
  const uint8_t *operand = decoded->bytes + 3;
  size_t length = decoded->instruction.length;
  int32_t size;
  if (starts_with(decoded, "\x48\x83\xec")) { /* sub rsp, BYTE */
    prologue->variables_size += (int8_t)*operand;
  } else if (starts_with(decoded, "\x48\x81\xec")) { /* sub rsp, WORD */
    memcpy(&size, operand, sizeof size);
    prologue->variables_size += size;
  } else if (starts_with(decoded, "\x48\x83\xc4")) { /* add rsp, BYTE */
    prologue->variables_size -= (int8_t)*operand;
  } else if ((length == 1 || (length == 2 && starts_with(decoded, "\x41"))) &&
             (decoded->bytes[length - 1] & ~REGISTER_BITS) == PUSH) {
    prologue->pushed_size += WORD;
    if (starts_with(decoded, "\x55")) /* push rbp */
      prologue->frame_pointer_depth = prologue->pushed_size + prologue->variables_size;
  }
}

static Prologue read_prologue(const ProcessView *view, uint64_t start, uint64_t pc) {
  Prologue prologue = {0};
  Decoded next;
  for (uint64_t at = start;
       at < MIN(pc, start + PROLOGUE_SIZE) && decode(view, at, &next) &&
       (next.instruction.flow == FLOW_NEXT || next.instruction.flow == FLOW_CONDITIONAL);
       at += next.instruction.length)
    note_stack_change(&next, &prologue);
  return prologue;
}

uint64_t x86_variables_size(const ProcessView *view, Extent function, uint64_t pc) {
  enum { MAX_ARGUMENT_PADDING = 16 };
  int64_t size = read_prologue(view, function.start, pc).variables_size;
  return size > MAX_ARGUMENT_PADDING ? size : 0;
}

/* Where a jump or call leads, or 0 if that depends on registers or on memory that we lack. */
static uint64_t destination(const ProcessView *view, const Instruction *instruction) {
  enum { SLOT_FORM_SIZE = 6 }; /* with an index into a table, it is longer */
  uint64_t target = instruction->target;
  bool has_slot = instruction->data_address && instruction->length <= SLOT_FORM_SIZE + 1;
  return target || (has_slot && view_read(view, instruction->data_address, &target)) ? target : 0;
}

/* Where a stub of the procedure linkage table leads; any other address stays. */
static uint64_t behind_stub(const ProcessView *view, uint64_t address) {
  Decoded first;
  if (!decode(view, address, &first) || (starts_with(&first, "\xf3\x0f\x1e\xfa") && /* endbr64 */
                                         !decode(view, address + first.instruction.length, &first)))
    return address;
  const Instruction *jump = &first.instruction;
  uint64_t target = jump->flow == FLOW_JUMP && !jump->target ? destination(view, jump) : 0;
  return target ? target : address;
}

/* Whether a call ends at the address. Then `callee` is where it leads, or 0 if that is unknown. */
static bool follows_call(const ProcessView *view, uint64_t address, uint64_t *callee) {
  /* The end of a long call may look like a short one. */
  static const uint8_t sizes[] = {5, 6, 2, 3, 4, MAX_CALL_SIZE};
  Decoded call;
  Code code;
  for (size_t i = 0; i < G_N_ELEMENTS(sizes) && view_find_code(view, address - 1, &code); i++) {
    if (!decode(view, address - sizes[i], &call) || call.instruction.flow != FLOW_CALL ||
        call.instruction.length != sizes[i])
      continue;
    *callee = sizes[i] < MAX_CALL_SIZE ? destination(view, &call.instruction) : 0;
    if (!call.instruction.target || view_find_code(view, *callee, &code))
      return true;
  }
  return false;
}

/* A callee may have left by tail calls, or for the cold part that was split from it. */
static bool leads_to(const ProcessView *view, uint64_t callee, Extent function, int hops) {
  callee = behind_stub(view, callee);
  if (callee >= function.start && callee < function.end)
    return true;
  Code code;
  Extent extent;
  if (hops == 0 || !view_find_code(view, callee, &code) || !code.file ||
      !code_file_function(code.file, code.address, &extent) || extent.start != code.address)
    return false;
  const GArray *exits = code_file_exits(code.file, extent);
  for (guint i = 0; i < exits->len; i++)
    if (leads_to(view, g_array_index(exits, uint64_t, i) + code.bias, function, hops - 1))
      return true;
  return false;
}

static bool is_signal_return(const ProcessView *view, uint64_t address) {
  Decoded first, second;
  return decode(view, address, &first) &&
         starts_with(&first, "\x48\xc7\xc0\x0f") && /* mov rax, 15 */
         decode(view, address + first.instruction.length, &second) &&
         second.instruction.flow == FLOW_SYSTEM_CALL;
}

bool x86_returns_from(const ProcessView *view, uint64_t address, Extent function) {
  uint64_t callee;
  if (!follows_call(view, address, &callee))
    return is_signal_return(view, address);
  return callee == 0 || leads_to(view, callee, function, MAX_HOPS);
}

/* Whether the callee can be the code without rules that `pc` is in. */
static bool begins_bare_code(const ProcessView *view, uint64_t callee, uint64_t pc) {
  enum { MAX_FUNCTION_SIZE = 16384 };
  Extent function;
  return pc - callee < MAX_FUNCTION_SIZE && !view_find_function(view, callee, &function);
}

/* The return address is the word that follows a call to this code, and that lies just as deep as
 * the prologue at that call's target implies. glibc's clone has rules, but none at its system call,
 * and has pushed nothing by then. */
bool x86_step_from_bare_leaf(const ProcessView *view, bool is_in_system_call,
                             Registers *registers) {
  enum { MAX_FRAME_SIZE = 512 };
  uint64_t sp = registers->values[REGISTER_SP], address, callee, saved;
  Code code;
  if (!view_find_code(view, registers->pc, &code) || !code.file)
    return false;
  for (int64_t depth = 0; depth <= MAX_FRAME_SIZE && view_read(view, sp + depth, &address);
       depth += WORD) {
    if (!follows_call(view, address, &callee))
      continue;
    Prologue prologue = {0};
    if (!(is_in_system_call && depth == 0)) {
      if (callee != registers->pc)
        callee = behind_stub(view, callee);
      if (!begins_bare_code(view, callee, registers->pc))
        continue;
      prologue = read_prologue(view, callee, registers->pc);
    }
    if (prologue.pushed_size + prologue.variables_size != depth)
      continue;
    /* Whatever else it has pushed, it may have changed since. */
    if (prologue.pushed_size > 0)
      registers->known &= UINT32_C(1) << REGISTER_FP;
    if (prologue.frame_pointer_depth &&
        view_read(view, sp + depth - prologue.frame_pointer_depth, &saved))
      register_set(registers, REGISTER_FP, saved);
    register_set(registers, REGISTER_SP, sp + depth + WORD);
    registers->pc = address - 1;
    return true;
  }
  return false;
}

bool x86_step_by_epilogue(const ProcessView *view, Registers *registers) {
  uint64_t sp = registers->values[REGISTER_SP], address, saved, callee;
  Code code;
  const uint8_t *bytes = NULL;
  Epilogue epilogue;
  /* Below a signal handler the frame was interrupted, and `pc` does not end a call. */
  if (!follows_call(view, registers->pc + 1, &callee) ||
      !view_find_code(view, registers->pc + 1, &code) || !code.file)
    return false;
  size_t length = code_file_bytes(code.file, code.address, &bytes);
  if (!read_epilogue(bytes, length, &epilogue) || !view_read(view, sp + epilogue.size, &address))
    return false;
  if (epilogue.frame_pointer >= 0) {
    if (!view_read(view, sp + epilogue.frame_pointer, &saved))
      return false;
    register_set(registers, REGISTER_FP, saved);
  }
  register_set(registers, REGISTER_SP, sp + epilogue.size + WORD);
  registers->pc = address - 1;
  return true;
}
