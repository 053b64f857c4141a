/* How to get from a frame to its caller's. */
#ifndef BMON_SIGSAFE_RULE_H
#define BMON_SIGSAFE_RULE_H

#include "arch.h"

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
  uint8_t kind;               /* a RuleKind */
  /* One register, the stack or frame pointer, locates the caller's frame and the return address.
   * It locates the caller's frame pointer too, unless that is unchanged. */
  bool is_plain;
} Rule;

/* A thread's latest rules, side by side: a handler starts with cold caches, and pays by the page.
 */
enum { RECENT_BITS = 8 };
typedef struct {
  uint64_t key;
  Rule rule;
} RecentRule, RecentRules[1 << RECENT_BITS];

#endif
