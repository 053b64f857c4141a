/* How to get from a frame to its caller's. libunwind works that out once for each address. */
#ifndef BMON_SIGSAFE_RULES_H
#define BMON_SIGSAFE_RULES_H

#include "arch.h"
#include "modules.h"

enum { BASE_CFA = REGISTER_COUNT, BASE_UNKNOWN };

/* A register or the caller's stack pointer, plus `offset`; with `load`, the word there plus
 * `addend`. */
typedef struct {
  int32_t offset;
  int16_t addend;
  uint8_t base;
  uint8_t load;
} Formula;

typedef enum {
  RULE_STEP,
  RULE_OUTERMOST,
  RULE_SIGNAL, /* the caller was interrupted, and its registers are on the stack */
  RULE_UNKNOWN,
  RULE_NOT_CODE,
} RuleKind;

typedef struct {
  Formula cfa, pc, fp, spare; /* the caller's registers */
  RuleKind kind;
} Rule;

/* A thread's latest rules, side by side: a handler starts with cold caches, and pays by the page.
 */
enum { RECENT_BITS = 6 };
typedef struct {
  uint64_t key;
  Rule rule;
} RecentRules[1 << RECENT_BITS];

/* `address` lies within the frame's current instruction. NULL if the rule is not known yet and
 * another thread holds the lock. */
const Rule *rule_for(RecentRules recent, const Module *module, uintptr_t address);

#endif
