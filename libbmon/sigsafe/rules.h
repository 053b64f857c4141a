/* Finds the rule of an address. libunwind works each one out only once. */
#ifndef BMON_SIGSAFE_RULES_H
#define BMON_SIGSAFE_RULES_H

#include "state.h"

/* The slow part of rule_for. */
const Rule *rule_renew(RecentRule *recent, uint64_t key, const Module *module, uintptr_t address,
                       bool must_be_quick);

/* `address` lies within the frame's current instruction. NULL if the rule is not known yet and
 * another thread holds the lock. */
static inline const Rule *rule_for(RecentRules recents, const Module *module, uintptr_t address,
                                   bool must_be_quick) {
  uint64_t key = (uint64_t)module->id << BMON_ADDRESS_BITS | (address - module->start);
  RecentRule *recent = &recents[mix(key) >> (64 - RECENT_BITS)];
  return recent->key == key ? &recent->rule
                            : rule_renew(recent, key, module, address, must_be_quick);
}

#endif
