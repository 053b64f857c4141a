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

/* `address` lies within the frame's current instruction. False if the rule is not known yet and
 * another thread holds the lock. */
bool rule_for(const Module *module, uintptr_t address, Rule *rule);

#endif
