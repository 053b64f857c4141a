/* A cache of rules, keyed by module and offset. Only the lock's holder writes to it. */
#include "rules.h"

#include "derive.h"
#include "state.h"

#include <sys/auxv.h>

enum { SET_BITS = 13, WAYS = 4 };

typedef struct {
  _Atomic uint64_t key; /* 0 while the entry is empty or changing */
  Rule rule;
} Entry;

static Entry cache[1 << SET_BITS][WAYS];

static bool look_up(Entry *set, uint64_t key, Rule *rule) {
  for (int way = 0; way < WAYS; way++)
    if (atomic_load_explicit(&set[way].key, memory_order_acquire) == key) {
      *rule = set[way].rule;
      atomic_thread_fence(memory_order_acquire);
      return atomic_load_explicit(&set[way].key, memory_order_relaxed) == key;
    }
  return false;
}

static void remember(Entry *set, uint64_t key, const Rule *rule) {
  static unsigned evictions;
  int way = 0;
  while (way < WAYS && set[way].key)
    way++;
  Entry *entry = &set[way < WAYS ? (unsigned)way : evictions++ % WAYS];
  entry->key = 0;
  atomic_thread_fence(memory_order_release);
  entry->rule = *rule;
  atomic_store_explicit(&entry->key, key, memory_order_release);
}

static bool code_matches(const Module *module, uintptr_t address, bool (*test)(const uint8_t *)) {
  return address % CODE_ALIGNMENT == 0 && module_holds(module, address, CODE_WINDOW, PF_R | PF_X) &&
         test((const uint8_t *)address);
}

static bool is_slot(Formula formula, uint8_t base) {
  return formula.base == base && formula.load && !formula.addend;
}

static bool is_plain(const Rule *rule) {
  uint8_t base = rule->cfa.base;
  bool keeps_fp = rule->fp.base == REGISTER_FP && !rule->fp.load && !rule->fp.offset;
  return rule->kind == RULE_STEP && (base == REGISTER_SP || base == REGISTER_FP) &&
         !rule->cfa.load && is_slot(rule->pc, base) && (keeps_fp || is_slot(rule->fp, base));
}

/* It has no unwind data, and calls the constructors of all libraries. */
static bool is_loader_entry(const Module *module, uintptr_t address) {
  enum { ENTRY_CODE_SIZE = 64 };
  uintptr_t base = getauxval(AT_BASE);
  return base && module->start == base &&
         address - (base + ((const ElfW(Ehdr) *)base)->e_entry) < ENTRY_CODE_SIZE;
}

static Rule make_rule(const Module *module, uintptr_t address) {
  if (!module_holds(module, address, 1, PF_X))
    return (Rule){.kind = RULE_NOT_CODE};
  if (code_matches(module, address, arch_is_signal_return) ||
      code_matches(module, address + 1, arch_is_signal_return))
    return (Rule){.kind = RULE_SIGNAL};
  Rule rule = derive_rule(module, address & -(uintptr_t)CODE_ALIGNMENT);
  if (rule.kind == RULE_UNKNOWN && is_loader_entry(module, address))
    return (Rule){.kind = RULE_OUTERMOST};
  if (rule.kind == RULE_UNKNOWN && code_matches(module, address, arch_is_stub))
    return (Rule){STUB_RULE, .fp = {.base = REGISTER_FP}, .spare = {.base = REGISTER_SPARE}};
  rule.is_plain = is_plain(&rule);
  return rule;
}

static bool find_rule(uint64_t key, const Module *module, uintptr_t address, bool must_be_quick,
                      Rule *rule) {
  Entry *set = cache[mix(key) >> (64 - SET_BITS)];
  if (look_up(set, key, rule))
    return true;
  if (must_be_quick || !try_lock())
    return false;
  *rule = make_rule(module, address);
  remember(set, key, rule);
  unlock();
  return true;
}

const Rule *rule_renew(RecentRule *recent, uint64_t key, const Module *module, uintptr_t address,
                       bool must_be_quick) {
  recent->key = find_rule(key, module, address, must_be_quick, &recent->rule) ? key : 0;
  return recent->key ? &recent->rule : NULL;
}
