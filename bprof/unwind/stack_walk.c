#include "unwind/stack_walk.h"

#include "unwind/step.h"
#include "unwind/x86_frames.h"

#ifdef __x86_64__
static const bool is_x86 = true;
#else
static const bool is_x86 = false;
#endif

enum { WORD = sizeof(uint64_t), MAX_SCANNED_SIZE = 1 << 20, MAX_GUESSES = 16 };

typedef struct {
  const ProcessView *view;
  const WalkStart *start;
  GArray *places;
  size_t chain_passed; /* how many of the chain's addresses the walk has met itself */
} Walk;

/* Appends the frame that has these registers, and its callers. */
static WalkOutcome walk_from(Walk *walk, Registers registers);

/* Code built with frame pointers needs one to be unwound, and no callee need have saved it. But it
 * points just below the return address, which we can find: above the function's variables, where
 * stale ones may lie, it is the first word that follows a call to this function and from which the
 * rest of the stack unwinds. */
static WalkOutcome guess_frame_pointer(Walk *walk, Registers registers) {
  Extent function;
  if (!view_find_function(walk->view, registers.pc, &function))
    return WALK_BROKEN;
  uint64_t first =
      registers.values[REGISTER_SP] + WORD + x86_variables_size(walk->view, function, registers.pc);
  guint depth = walk->places->len;
  StackPlace place = g_array_index(walk->places, StackPlace, depth - 1);
  uint64_t word;
  for (uint64_t slot = first, guesses = 0;
       slot - first < MAX_SCANNED_SIZE && guesses < MAX_GUESSES &&
       view_read(walk->view, slot, &word);
       slot += WORD) {
    if (!x86_returns_from(walk->view, word, function))
      continue;
    guesses++;
    register_set(&registers, REGISTER_FP, slot - WORD);
    g_array_set_size(walk->places, depth - 1);
    WalkOutcome outcome = walk_from(walk, registers);
    /* Right where the prologue says, the guess holds even if the stack breaks further out. */
    if (outcome != WALK_BROKEN || slot == first)
      return outcome;
  }
  g_array_set_size(walk->places, depth - 1);
  g_array_append_val(walk->places, place);
  return WALK_BROKEN;
}

/* Returns the place's rules, or NULL. */
static const FrameRules *append_place(Walk *walk, const Code *code) {
  StackPlace place = {code->file ? code_file_module(code->file) : NULL, code->address};
  g_array_append_val(walk->places, place);
  return code->file ? code_file_rules(code->file, code->address) : NULL;
}

static uint64_t chain_pc(const Walk *walk, size_t index) {
  return plain_return_address(walk->start->chain[index]) - 1;
}

/* The rest of the chain counts only if it leads through known code to the start of a stack. */
static WalkOutcome follow_chain(Walk *walk) {
  guint depth = walk->places->len;
  Code code;
  for (size_t i = walk->chain_passed;
       i < walk->start->chain_length && walk->places->len < walk->start->depth_limit &&
       view_find_code(walk->view, chain_pc(walk, i), &code);
       i++) {
    const FrameRules *rules = append_place(walk, &code);
    if (!rules)
      break;
    if (rules->role == FRAME_OUTERMOST)
      return WALK_WHOLE;
  }
  g_array_set_size(walk->places, depth);
  return WALK_BROKEN;
}

static bool step_without_rules(const Walk *walk, Registers *registers) {
  if (!is_x86)
    return false;
  return walk->places->len > 1
             ? x86_step_by_epilogue(walk->view, registers)
             : x86_step_from_bare_leaf(walk->view, walk->start->is_in_system_call, registers);
}

static WalkOutcome walk_from(Walk *walk, Registers registers) {
  const WalkStart *start = walk->start;
  /* With all registers at hand, a frame pointer is unknown only past the end of a copied stack. */
  bool may_guess = is_x86 && !register_is_known(&start->registers, REGISTER_FP);
  Code code;
  while (view_find_code(walk->view, registers.pc, &code)) {
    if (walk->places->len == start->depth_limit)
      return WALK_TOO_DEEP;
    if (walk->chain_passed < start->chain_length &&
        chain_pc(walk, walk->chain_passed) == registers.pc)
      walk->chain_passed++;
    const FrameRules *rules = append_place(walk, &code);
    if (!rules) {
      if (!step_without_rules(walk, &registers))
        return WALK_BROKEN;
    } else if (rules->role == FRAME_OUTERMOST) {
      return WALK_WHOLE;
    } else if (rules->role == FRAME_SWITCHING) {
      return follow_chain(walk);
    } else if (!step_to_caller(walk->view, rules, &registers)) {
      return may_guess && !register_is_known(&registers, REGISTER_FP)
                 ? guess_frame_pointer(walk, registers)
                 : WALK_BROKEN;
    }
  }
  return WALK_BROKEN;
}

WalkOutcome walk_stack(const ProcessView *view, const WalkStart *start, GArray *places) {
  g_array_set_size(places, 0);
  return walk_from(&(Walk){.view = view, .start = start, .places = places}, start->registers);
}
