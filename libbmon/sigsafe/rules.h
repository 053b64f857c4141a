/* Finds the rule of an address. libunwind works each one out only once. */
#ifndef BMON_SIGSAFE_RULES_H
#define BMON_SIGSAFE_RULES_H

#include "modules.h"
#include "rule.h"

/* `address` lies within the frame's current instruction. NULL if the rule is not known yet and
 * another thread holds the lock. */
const Rule *rule_for(RecentRules recent, const Module *module, uintptr_t address,
                     bool must_be_quick);

#endif
