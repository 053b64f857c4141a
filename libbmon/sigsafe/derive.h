/* The only user of libunwind. Its local API takes locks, opens pipes and trusts the stack, so we
 * use the remote API on our own process, and it sees nothing but unwind tables. */
#ifndef BMON_SIGSAFE_DERIVE_H
#define BMON_SIGSAFE_DERIVE_H

#include "rules.h"

#include <libunwind.h>

/* libunwind exports this for its own ptrace library, and declares it in no public header. */
#define unw_search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int unw_search_unwind_table(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
                            unw_proc_info_t *info, int need_unwind_info, void *argument);

#define UNWINDER_FUNCTIONS(X)                                                                      \
  X(create_addr_space)                                                                             \
  X(set_caching_policy) X(init_remote) X(step) X(get_reg) X(search_unwind_table)

typedef struct {
#define DECLARE(name) __typeof__(unw_##name) *(name);
  UNWINDER_FUNCTIONS(DECLARE)
#undef DECLARE
} Unwinder;

/* Not signal-safe. */
bool derive_start(const Unwinder *functions);

/* The caller holds the lock. */
Rule derive_rule(const Module *module, uintptr_t address);

#endif
