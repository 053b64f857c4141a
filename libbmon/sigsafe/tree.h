/* Counts stacks in the store's call tree, without locks. */
#ifndef BMON_SIGSAFE_TREE_H
#define BMON_SIGSAFE_TREE_H

#include "../bmon_format.h"

#include <stdbool.h>

/* The frame at `place` that `caller` has called, with 0 for no caller. 0 if it is new and the store
 * has no room. */
BmonRef tree_callee(BmonRef caller, uint64_t place);

/* The first count of the stack that ends in `leaf`. NULL if it is new and the store has no room. */
BmonCount *tree_count(BmonRef leaf, BmonRef thread, uint32_t flags);

/* Adds to the stack whose first count that is, at a moment counted from the process's start. It
 * cannot fail: without room, the stack's latest count comes to cover that moment too. */
void tree_add(BmonCount *first, uint64_t weight_ns, uint64_t samples, uint64_t moment_ns);

#endif
