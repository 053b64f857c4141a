/* Counts stacks in the store's call tree, without locks. */
#ifndef BMON_SIGSAFE_TREE_H
#define BMON_SIGSAFE_TREE_H

#include "../bmon_format.h"

#include <stdbool.h>

/* Finds the innermost frame of a stack, which is given innermost first. False if it is new and the
 * store has no room. */
bool tree_frame(const uint64_t *places, size_t depth, BmonRef *leaf);

/* The first count of a stack, given innermost first. NULL if it is new and the store has no room.
 */
BmonCount *tree_count(const uint64_t *places, size_t depth, BmonRef thread, uint32_t flags);

/* Adds to the stack whose first count that is, at a moment counted from the process's start. It
 * cannot fail: without room, the stack's latest count comes to cover that moment too. */
void tree_add(BmonCount *first, uint64_t weight_ns, uint64_t samples, uint64_t moment_ns);

#endif
