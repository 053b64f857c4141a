#include "unwind/unwind.h"

#include "unwind/unwind_step.h"
#include "unwind/unwind_x86.h"

#ifdef __x86_64__
static const bool is_x86 = true;
#else
static const bool is_x86 = false;
#endif

enum { WORD = sizeof(uint64_t), MAX_SCANNED_SIZE = 1 << 20, MAX_GUESSES = 16 };

typedef struct {
  AddressSpace *space;
  uint32_t depth_limit;
  GArray *places;
} Walk;

typedef enum { WALK_WHOLE, WALK_TOO_DEEP, WALK_BROKEN } Outcome;

/* Appends the frame that has these registers, and its callers. */
static Outcome walk_from(Walk *walk, Registers registers);

/* Code built with frame pointers needs one to be unwound, and no callee need have saved it. But it
 * points just below the return address, which we can find: above the function's variables, where
 * stale ones may lie, it is the first word that follows a call to this function and from which the
 * rest of the stack unwinds. */
static Outcome guess_frame_pointer(Walk *walk, Registers registers) {
  Extent function;
  if (!find_function(walk->space, registers.pc, &function))
    return WALK_BROKEN;
  uint64_t first = registers.values[REGISTER_SP] + WORD +
                   x86_variables_size(walk->space, function, registers.pc);
  guint depth = walk->places->len;
  StackPlace place = g_array_index(walk->places, StackPlace, depth - 1);
  uint64_t word;
  for (uint64_t slot = first, guesses = 0;
       slot - first < MAX_SCANNED_SIZE && guesses < MAX_GUESSES &&
       space_read(walk->space, slot, &word, WORD);
       slot += WORD) {
    if (!x86_returns_from(walk->space, word, function))
      continue;
    guesses++;
    register_set(&registers, REGISTER_FP, slot - WORD);
    g_array_set_size(walk->places, depth - 1);
    Outcome outcome = walk_from(walk, registers);
    /* Right where the prologue says, the guess holds even if the stack breaks further out. */
    if (outcome != WALK_BROKEN || slot == first)
      return outcome;
  }
  g_array_set_size(walk->places, depth - 1);
  g_array_append_val(walk->places, place);
  return WALK_BROKEN;
}

/* glibc's clone has no rules at its system call, and has pushed nothing by then. */
static bool step_from_bare_leaf(AddressSpace *space, Registers *registers) {
  uint64_t sp = registers->values[REGISTER_SP], address;
  if (!space_read(space, sp, &address, WORD) || !x86_returns_from(space, address, (Extent){0}))
    return false;
  register_set(registers, REGISTER_SP, sp + WORD);
  registers->pc = address - 1;
  return true;
}

static Outcome walk_from(Walk *walk, Registers registers) {
  Code code;
  while (space_find_code(walk->space, registers.pc, &code)) {
    if (walk->places->len == walk->depth_limit)
      return WALK_TOO_DEEP;
    StackPlace place = {code.table ? unwind_table_module(code.table) : NULL, code.address};
    g_array_append_val(walk->places, place);
    Step step = unwind_step(walk->space, &code, &registers);
    if (step == STEP_OUTERMOST)
      return WALK_WHOLE;
    if (is_x86 && step == STEP_FAILED && !register_is_known(&registers, REGISTER_FP))
      return guess_frame_pointer(walk, registers);
    bool is_bare_leaf = is_x86 && step == STEP_NO_RULES && walk->places->len == 1;
    if (step != STEP_DONE && !(is_bare_leaf && step_from_bare_leaf(walk->space, &registers)))
      return WALK_BROKEN;
  }
  return WALK_BROKEN;
}

static Registers registers_at(const ThreadStop *stop) {
  static const uint8_t x86_arguments[] = {5, 4, 1, 10, 8, 9}; /* rdi rsi rdx r10 r8 r9 */
  Registers registers = {.pc = stop->pc - stop->is_in_system_call};
  register_set(&registers, REGISTER_SP, stop->sp);
  /* vfork keeps its return address in one of these. */
  for (unsigned i = 0; stop->is_in_system_call && i < G_N_ELEMENTS(stop->arguments); i++)
    register_set(&registers, is_x86 ? x86_arguments[i] : i, stop->arguments[i]);
  return registers;
}

bool unwind_thread(AddressSpace *space, pid_t tid, const ThreadStop *stop, uint32_t depth_limit,
                   GArray *places) {
  Walk walk = {.space = space, .depth_limit = depth_limit, .places = places};
  Outcome outcome;
  space_begin(space, tid);
  do {
    g_array_set_size(places, 0);
    outcome = walk_from(&walk, registers_at(stop));
  } while (outcome == WALK_BROKEN && space_refresh(space));
  return outcome == WALK_WHOLE;
}
