#include "walk.h"

#include "bare_leaf.h"
#include "module_record.h"
#include "rules.h"

enum { PROBED_SIZE = 4096 };
static const uintptr_t ADDRESS_MASK = (UINT64_C(1) << BMON_ADDRESS_BITS) - 1;

typedef struct {
  uintptr_t pc;
  bool interrupted; /* else pc is a return address */
  uint64_t known;   /* a bit for each base that has a value */
  uintptr_t bases[BASE_UNKNOWN];
  const Thread *thread;
  uintptr_t safe_from; /* the thread's stack is mapped from here to its top */
  uintptr_t probed_page;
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

static inline bool step(Walk *walk, const Rule *rule) {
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

/* Code outside every module has no unwind data, but an emulator keeps its signal return there. */
static const Rule *rule_without_module(Walk *walk) {
  static const Rule signal_frame = {.kind = RULE_SIGNAL}, not_code = {.kind = RULE_NOT_CODE};
  bool readable =
      page_is_readable(walk, walk->pc) && page_is_readable(walk, walk->pc + CODE_WINDOW);
  return readable && arch_is_signal_return((const uint8_t *)walk->pc) ? &signal_frame : &not_code;
}

static inline __attribute__((always_inline)) WalkResult walk_on(Thread *thread, Walk *walk,
                                                                bool must_be_quick, size_t *depth) {
  Module scratch;
  const Module *module = NULL;
  uint64_t number = 0;
  for (*depth = 0; *depth < settings.depth;) {
    uintptr_t address = walk->pc - !walk->interrupted;
    if (!module || address < module->start || address >= module->end) {
      module = module_at_recent(&thread->recent_modules, address, &scratch);
      number = !module ? 0 : must_be_quick ? known_module_number(module) : module_number(module);
    }
    const Rule *rule = module ? rule_for(thread->recent_rules, module, address, must_be_quick)
                              : rule_without_module(walk);
    if (!rule || (module && !number))
      return WALK_BLOCKED;
    Rule bare;
    if (rule->kind == RULE_UNKNOWN && walk->interrupted &&
        find_bare_leaf_rule(module, walk->pc, walk->bases[REGISTER_SP], &bare))
      rule = &bare;
    if (rule->kind == RULE_NOT_CODE && !walk->interrupted)
      break;
    uintptr_t offset = module ? address - module->bias : address;
    thread->places[(*depth)++] = number << BMON_ADDRESS_BITS | (offset & ADDRESS_MASK);
    if (rule->kind == RULE_OUTERMOST)
      return WALK_WHOLE;
    if (rule->kind == RULE_SIGNAL ? !leave_signal_frame(walk)
                                  : rule->kind != RULE_STEP || !step(walk, rule))
      break;
  }
  return WALK_TRUNCATED;
}

WalkResult walk_stack(Thread *thread, const mcontext_t *context, size_t *depth) {
  Walk walk = {.thread = thread, .safe_from = thread->stack_high};
  enter_context(&walk, context);
  return walk_on(thread, &walk, false, depth);
}

WalkResult walk_callers(Thread *thread, const CallerRegisters *from, bool must_be_quick,
                        size_t *depth) {
  Walk walk; /* clearing all its bases would take as long as a few frames */
  walk.pc = from->pc;
  walk.interrupted = false;
  walk.known =
      UINT64_C(1) << REGISTER_SP | UINT64_C(1) << REGISTER_FP | UINT64_C(1) << REGISTER_SPARE;
  walk.bases[REGISTER_SP] = from->sp;
  walk.bases[REGISTER_FP] = from->fp;
  walk.bases[REGISTER_SPARE] = from->spare;
  walk.thread = thread;
  walk.safe_from = from->sp >= thread->stack_low && from->sp < thread->stack_high
                       ? from->sp
                       : thread->stack_high;
  walk.probed_page = 0;
  return walk_on(thread, &walk, must_be_quick, depth);
}

bool find_place(uintptr_t address, uint64_t *place) {
  Module scratch;
  const Module *module = module_at(address, &scratch);
  uint64_t number = module ? module_number(module) : 0;
  *place = number << BMON_ADDRESS_BITS | ((address - (module ? module->bias : 0)) & ADDRESS_MASK);
  return !module || number;
}
