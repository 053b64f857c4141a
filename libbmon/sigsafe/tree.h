/* Counts stacks in the store's call tree, without locks. */
#ifndef BMON_SIGSAFE_TREE_H
#define BMON_SIGSAFE_TREE_H

#include "trail.h"

/* Finds the stack of a trail's first `depth` frames. False if it is new and the store has no room.
 */
bool tree_enter(Trail *trail, TrailFrame *frames, size_t depth, BmonRef *leaf);

/* The first count of the stack that ends in `leaf`. NULL if it is new and the store has no room. */
BmonCount *tree_count(BmonRef leaf, BmonRef thread, uint32_t flags);

/* Adds to the stack whose first count that is, at a moment counted from the process's start. It
 * cannot fail: without room, the stack's latest count comes to cover that moment too. */
void tree_add(BmonCount *first, uint64_t weight_ns, uint64_t samples, uint64_t moment_ns);

#endif
