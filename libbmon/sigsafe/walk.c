#include "walk.h"

#include "bare_code.h"
#include "module_record.h"
#include "rules.h"

enum { PROBED_SIZE = 4096 };
static const uintptr_t ADDRESS_MASK = (UINT64_C(1) << BMON_ADDRESS_BITS) - 1;

typedef struct {
  const Module *module; /* or NULL */
  uint64_t number;      /* 0 if it cannot be recorded now */
} FoundModule;

typedef struct {
  uintptr_t pc;
  bool interrupted; /* else pc is a return address */
  uint64_t known;   /* a bit for each base that has a value */
  uintptr_t bases[BASE_UNKNOWN];
  Thread *thread;
  uintptr_t safe_from; /* the thread's stack is mapped from here to its top */
  uintptr_t probed_page;
  size_t candidates; /* how many frames of the trail the walk may yet meet */
  bool must_be_quick;
  /* That of the latest frame, and the latest that may be unloaded, which is slow to find. */
  FoundModule current, library;
  Module scratch;
} Walk;

static bool page_is_readable(Walk *walk, uintptr_t address) {
  uintptr_t page = address & -(uintptr_t)PROBED_SIZE;
  if (!page || (page != walk->probed_page && !is_readable((const void *)page)))
    return false;
  walk->probed_page = page;
  return true;
}

static inline bool word_is_readable(Walk *walk, uintptr_t address) {
  return address % sizeof address == 0 &&
         ((address >= walk->safe_from && address < walk->thread->stack_high) ||
          page_is_readable(walk, address));
}

static inline bool evaluate(Walk *walk, Formula formula, uintptr_t *value) {
  if (!(walk->known >> formula.base & 1))
    return false;
  *value = walk->bases[formula.base] + formula.offset;
  if (!formula.load)
    return true;
  if (!word_is_readable(walk, *value))
    return false;
  *value = *(const uintptr_t *)*value + formula.addend;
  return true;
}

static void enter_context(Walk *walk, const mcontext_t *context) {
  walk->pc = arch_registers(context, walk->bases);
  walk->interrupted = true;
  walk->known = (UINT64_C(1) << REGISTER_COUNT) - 1;
  uintptr_t sp = walk->bases[REGISTER_SP];
  if (sp >= walk->thread->stack_low && sp < walk->safe_from)
    walk->safe_from = sp;
}

static bool leave_signal_frame(Walk *walk) {
  uintptr_t context = arch_signal_context(walk->bases[REGISTER_SP]);
  if (!word_is_readable(walk, context) ||
      !word_is_readable(walk, context + (REGISTER_COUNT + 2) * sizeof context))
    return false;
  enter_context(walk, (const mcontext_t *)context);
  return true;
}

static bool step(Walk *walk, const Rule *rule) {
  uintptr_t cfa = 0, pc = 0, fp = 0, spare = 0;
  /* Only a function that has called nothing can be without a frame. */
  if (!evaluate(walk, rule->cfa, &cfa) || cfa < walk->bases[REGISTER_SP] + !walk->interrupted)
    return false;
  walk->bases[BASE_CFA] = cfa;
  walk->known |= UINT64_C(1) << BASE_CFA;
  if (!evaluate(walk, rule->pc, &pc))
    return false;
  uint64_t has_fp = evaluate(walk, rule->fp, &fp), has_spare = evaluate(walk, rule->spare, &spare);
  walk->known = UINT64_C(1) << REGISTER_SP | has_fp << REGISTER_FP | has_spare << REGISTER_SPARE;
  walk->bases[REGISTER_SP] = cfa;
  walk->bases[REGISTER_FP] = fp;
  walk->bases[REGISTER_SPARE] = spare;
  walk->pc = arch_strip_signature(pc);
  walk->interrupted = false;
  return true;
}

static inline uintptr_t word_in(const TrailFrame *frame, uint32_t slot) {
  return *(const uintptr_t *)(frame->sp + slot);
}

/* The same as step, for a plain rule and a frame on the thread's own stack, which nearly all are.
 * False, with the walk unchanged, for any other. */
static inline bool step_plainly(Walk *walk, const Rule *rule, TrailFrame *frame) {
  uintptr_t sp = frame->sp, top = walk->thread->stack_high;
  if (!rule->is_plain || walk->interrupted || !(walk->known >> rule->cfa.base & 1) ||
      sp < walk->safe_from || sp >= top)
    return false;
  bool reads_fp = rule->cfa.base == REGISTER_FP;
  uintptr_t base = reads_fp ? frame->fp - sp : 0, size = base + rule->cfa.offset;
  uintptr_t pc_slot = base + rule->pc.offset, fp_slot = rule->fp.load ? base + rule->fp.offset : 0;
  if (size > top - sp || size >= NO_SLOT || pc_slot >= size || fp_slot >= size ||
      (sp | pc_slot | fp_slot | size) % sizeof sp)
    return false;
  uint64_t has_spare = evaluate(walk, rule->spare, &walk->bases[REGISTER_SPARE]);
  uint64_t has_fp = rule->fp.load || walk->known >> REGISTER_FP & 1;
  walk->known = UINT64_C(1) << REGISTER_SP | has_fp << REGISTER_FP | has_spare << REGISTER_SPARE;
  walk->bases[REGISTER_SP] = sp + size;
  walk->bases[REGISTER_FP] = rule->fp.load ? word_in(frame, fp_slot) : frame->fp;
  walk->pc = arch_strip_signature(word_in(frame, pc_slot));
  frame->pc_slot = pc_slot;
  frame->fp_slot = rule->fp.load ? fp_slot : NO_SLOT;
  frame->flags |= FRAME_IS_PLAIN | (reads_fp ? FRAME_NEEDS_FP : 0);
  return true;
}

/* Code outside every module has no unwind data, but an emulator keeps its signal return there. */
static const Rule *rule_without_module(Walk *walk) {
  static const Rule signal_frame = {.kind = RULE_SIGNAL}, not_code = {.kind = RULE_NOT_CODE};
  bool readable =
      page_is_readable(walk, walk->pc) && page_is_readable(walk, walk->pc + CODE_WINDOW);
  return readable && arch_is_signal_return((const uint8_t *)walk->pc) ? &signal_frame : &not_code;
}

static inline uint64_t place_of(const Module *module, uint64_t number, uintptr_t address) {
  return number << BMON_ADDRESS_BITS | ((address - (module ? module->bias : 0)) & ADDRESS_MASK);
}

static inline bool spans(const Module *module, uintptr_t address) {
  return module && address >= module->start && address < module->end;
}

static void change_module(Walk *walk, uintptr_t address) {
  if (spans(walk->library.module, address)) {
    walk->current = walk->library;
    return;
  }
  const Module *module = module_at_recent(&walk->thread->recent_modules, address, &walk->scratch);
  uint64_t number = !module               ? 0
                    : walk->must_be_quick ? known_module_number(module)
                                          : module_number(module);
  walk->current = (FoundModule){module, number};
  if (!module || !module_is_resident(module))
    walk->library = (FoundModule){module, number};
}

/* Returns the place of the address. */
static inline uint64_t enter_module(Walk *walk, uintptr_t address) {
  if (!spans(walk->current.module, address))
    change_module(walk, address);
  return place_of(walk->current.module, walk->current.number, address);
}

static inline bool is_still_loaded(Walk *walk, const TrailFrame *frame) {
  return enter_module(walk, frame->pc - 1) == frame->place;
}

/* Whether the walk is at a frame of the trail, and unwinding would find all that frame's callers
 * again. It reads the very words that unwinding would. No frame is checked twice in one walk. */
static inline bool meets_trail(Walk *walk, size_t room) {
  const TrailFrame *frames = walk->thread->frames;
  uintptr_t sp = walk->bases[REGISTER_SP];
  if (walk->candidates > room)
    walk->candidates = room;
  while (walk->candidates > 0 && frames[walk->candidates - 1].sp < sp)
    walk->candidates--;
  if (walk->candidates == 0 || walk->interrupted || sp < walk->safe_from)
    return false;
  const TrailFrame *frame = &frames[walk->candidates - 1];
  if (frame->sp != sp || frame->pc != walk->pc ||
      (frame->flags & FRAME_NEEDS_FP &&
       !(walk->known >> REGISTER_FP & 1 && frame->fp == walk->bases[REGISTER_FP])) ||
      (frame->flags & FRAME_IN_LIBRARY && !is_still_loaded(walk, frame)))
    return false;
  for (; frame > frames; frame--) {
    const TrailFrame *caller = frame - 1;
    if (arch_strip_signature(word_in(frame, frame->pc_slot)) != caller->pc ||
        (frame->fp_slot != NO_SLOT && word_in(frame, frame->fp_slot) != caller->fp) ||
        (caller->flags & FRAME_ENTERS_LIBRARY && !is_still_loaded(walk, caller))) {
      walk->candidates = frame - frames;
      return false;
    }
  }
  return true;
}

/* New frames are gathered from the end of the trail's array downwards. */
static WalkResult walk_on(Walk *walk) {
  Thread *thread = walk->thread;
  TrailFrame *const end = thread->frames + settings.depth, *frame = end;
  WalkResult result = WALK_TRUNCATED;
  size_t kept = 0;
  while (frame > thread->frames) {
    if (meets_trail(walk, frame - thread->frames)) {
      kept = walk->candidates;
      result = WALK_WHOLE;
      break;
    }
    uintptr_t address = walk->pc - !walk->interrupted;
    uint64_t place = enter_module(walk, address);
    const Module *module = walk->current.module;
    const Rule *rule = module ? rule_for(thread->recent_rules, module, address, walk->must_be_quick)
                              : rule_without_module(walk);
    if (!rule || (module && !walk->current.number)) {
      thread->trail = (Trail){0};
      return WALK_BLOCKED;
    }
    Rule bare;
    if (rule->kind == RULE_UNKNOWN &&
        (find_epilogue_rule(module, walk->pc, &bare) ||
         (walk->interrupted &&
          find_bare_leaf_rule(module, walk->pc, walk->bases[REGISTER_SP], &bare))))
      rule = &bare;
    if (rule->kind == RULE_NOT_CODE && !walk->interrupted)
      break;
    *--frame = (TrailFrame){.sp = walk->bases[REGISTER_SP],
                            .pc = walk->interrupted ? 0 : walk->pc,
                            .fp = walk->bases[REGISTER_FP],
                            .place = place,
                            .flags = module && module_is_resident(module) ? 0 : FRAME_IN_LIBRARY};
    if (step_plainly(walk, rule, frame))
      continue;
    if (rule->kind == RULE_OUTERMOST)
      result = WALK_WHOLE;
    if (rule->kind == RULE_SIGNAL ? !leave_signal_frame(walk)
                                  : rule->kind != RULE_STEP || !step(walk, rule))
      break;
  }
  /* Until the thread has a record, the store may change, and the numbers of modules with it. */
  trail_extend(&thread->trail, thread->frames, kept, frame, end - frame,
               result == WALK_WHOLE && thread->record);
  return result;
}

/* Clearing the whole of it would take as long as a few frames. */
static void begin_walk(Walk *walk, Thread *thread, bool must_be_quick) {
  walk->thread = thread;
  walk->safe_from = thread->stack_high;
  walk->probed_page = 0;
  walk->candidates = thread->trail.checkable;
  walk->must_be_quick = must_be_quick;
  walk->current = walk->library = (FoundModule){NULL, 0};
}

WalkResult walk_stack(Thread *thread, const mcontext_t *context) {
  Walk walk;
  begin_walk(&walk, thread, false);
  enter_context(&walk, context);
  return walk_on(&walk);
}

WalkResult walk_callers(Thread *thread, const CallerRegisters *from, bool must_be_quick) {
  Walk walk;
  begin_walk(&walk, thread, must_be_quick);
  walk.pc = from->pc;
  walk.interrupted = false;
  walk.known =
      UINT64_C(1) << REGISTER_SP | UINT64_C(1) << REGISTER_FP | UINT64_C(1) << REGISTER_SPARE;
  walk.bases[REGISTER_SP] = from->sp;
  walk.bases[REGISTER_FP] = from->fp;
  walk.bases[REGISTER_SPARE] = from->spare;
  if (from->sp >= thread->stack_low && from->sp < thread->stack_high)
    walk.safe_from = from->sp;
  return walk_on(&walk);
}

bool find_place(uintptr_t address, uint64_t *place) {
  Module scratch;
  const Module *module = module_at(address, &scratch);
  uint64_t number = module ? module_number(module) : 0;
  *place = place_of(module, number, address);
  return !module || number;
}

bool is_still_at_place(Thread *thread, uintptr_t address, uint64_t place) {
  Module scratch;
  const Module *module = module_at_recent(&thread->recent_modules, address, &scratch);
  return place_of(module, module ? known_module_number(module) : 0, address) == place;
}
