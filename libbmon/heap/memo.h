/* Remembers the stacks from which a thread has allocated lately. A loop mostly takes turns among a
 * few dozen, and comparing some words of the stack is much quicker than a walk. */
#ifndef BMON_HEAP_MEMO_H
#define BMON_HEAP_MEMO_H

#include "../sigsafe/walk.h"
#include "books.h"

/* The site of the calling thread's stack, or NULL. `*key` comes in as any hash of the innermost
 * frames, and leaves as what memo_keep takes. */
AllocationSite *memo_find(Thread *thread, const CallerRegisters *from, uint64_t *key);

/* Remembers the stack that was just walked, if it can be told from all others. */
void memo_keep(Thread *thread, uint64_t key, AllocationSite *site);

/* Of the calling thread, when the sites are gone. */
void memos_forget(void);

#endif
