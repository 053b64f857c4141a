/* The only user of libunwind. Its local API takes locks, opens pipes and trusts the stack, so we
 * use the remote API on our own process, and it sees nothing but unwind tables. */
#ifndef BMON_SIGSAFE_DERIVE_H
#define BMON_SIGSAFE_DERIVE_H

#include "modules.h"
#include "rule.h"

/* The caller holds the lock, with signals blocked. */
Rule derive_rule(const Module *module, uintptr_t address);

#endif
