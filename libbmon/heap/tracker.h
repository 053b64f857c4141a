/* Picks allocations, finds their stacks, and enters them in the books. The allocator's wrappers
 * call this; the inline parts are all that most calls cost. */
#ifndef BMON_HEAP_TRACKER_H
#define BMON_HEAP_TRACKER_H

#include "books.h"

/* The calling thread's bytes up to the next pick. Every allocation changes it. */
extern __thread int64_t bytes_to_pick __attribute__((tls_model("initial-exec")));

/* Returns the block, so that a wrapper can jump to it and leave no frame to unwind. */
void *track_pick(void *block, size_t size);
TableItem track_release(void *block);

static inline void *track_allocation(void *block, size_t size) {
  if (__builtin_expect(block && (bytes_to_pick -= (int64_t)(size ?: 1)) <= 0, false))
    return track_pick(block, size);
  return block;
}

/* One allocator's function may call another through us, as calloc may call malloc. The block has
 * then been counted already, which the thread's count of bytes shows. */
#define TRACKED(call, size)                                                                        \
  ({                                                                                               \
    int64_t before = bytes_to_pick;                                                                \
    void *block = (call);                                                                          \
    bytes_to_pick == before ? track_allocation(block, size) : block;                               \
  })

/* It must come before the allocator's free, after which another thread may get the same address. */
static inline TableItem track_free(void *block) {
  return __builtin_expect(may_be_picked((uintptr_t)block), false) && block ? track_release(block)
                                                                           : (TableItem){0};
}

/* Takes back a track_free, for a realloc that has failed. */
void track_restore(TableItem block);

#endif
