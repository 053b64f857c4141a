#include "record/outside/copied_stack.h"

/* A function may keep data this far below the stack pointer, where the kernel's copy begins. */
enum { RED_ZONE_SIZE = 128 };

typedef struct {
  const StackSample *sample;
  const GArray *mappings;
  bool has_read_past, has_read_below;
} Copy;

static const Mapping *find_mapping(void *copy, uint64_t address) {
  return mappings_find(((Copy *)copy)->mappings, address);
}

static bool read_word(void *data, uint64_t address, uint64_t *word) {
  Copy *copy = data;
  uint64_t sp = copy->sample->start.registers.values[REGISTER_SP], size = copy->sample->stack_size;
  if (address < sp) {
    copy->has_read_below |= sp - address <= RED_ZONE_SIZE;
    return false;
  }
  if (size < sizeof *word || address - sp > size - sizeof *word) {
    copy->has_read_past = true;
    return false;
  }
  memcpy(word, copy->sample->stack + (address - sp), sizeof *word);
  return true;
}

/* A system call leaves the pc behind its instruction; a page fault leaves it at the instruction. */
static bool is_in_system_call(G_GNUC_UNUSED const ProcessView *view, const Registers *registers) {
#ifdef __aarch64__
  static const uint8_t svc[] = {0x01, 0x00, 0x00, 0xd4};
  Code code;
  const uint8_t *bytes;
  return view_find_code(view, registers->pc - sizeof svc, &code) && code.file &&
         code_file_bytes(code.file, code.address, &bytes) >= sizeof svc &&
         memcmp(bytes, svc, sizeof svc) == 0;
#else
  enum { RCX = 2 }; /* where the syscall instruction puts the address to return to */
  return registers->values[RCX] == registers->pc;
#endif
}

StackOutcome unwind_copied_stack(const StackSample *sample, const GArray *mappings,
                                 GArray *places) {
  g_array_set_size(places, 0);
  if (!sample->has_registers)
    return STACK_WHOLE;
  Copy copy = {sample, mappings, .has_read_past = false};
  ProcessView view = {find_mapping, read_word, &copy};
  WalkStart start = sample->start;
  start.is_in_system_call = sample->is_in_kernel && is_in_system_call(&view, &start.registers);
  start.registers.pc -= start.is_in_system_call;
  if (sample->is_32_bit)
    start.depth_limit = 1;
  WalkOutcome outcome = walk_stack(&view, &start, places);
  /* During exec, the registers are still those of the program that is gone. */
  if (outcome == WALK_WHOLE || (places->len == 0 && sample->is_in_kernel))
    return STACK_WHOLE;
  if (places->len == 0)
    g_array_append_vals(places, &(StackPlace){.address = start.registers.pc}, 1);
  if (outcome == WALK_TOO_DEEP)
    return STACK_BROKEN;
  if (!copy.has_read_past)
    return copy.has_read_below ? STACK_BELOW_COPY : STACK_BROKEN;
  return sample->is_copy_full ? STACK_CUT : STACK_AT_GAP;
}
