/* Counts stacks in the store's call tree, without locks. */
#ifndef BMON_SIGSAFE_TREE_H
#define BMON_SIGSAFE_TREE_H

#include "../bmon_format.h"

/* The count of a stack, given innermost first. NULL if it is new and the store has no room. */
BmonCount *tree_count(const uint64_t *places, size_t depth, BmonRef thread, uint32_t flags);

#endif
