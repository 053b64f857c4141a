/* The heap's accounts: what each stack has allocated, what of that is live, and what was live at
 * the peak. All three are kept up to date in the profile, so they outlive any death of the process.
 * Only one thread at a time may be in here, which tracker.c sees to. */
#ifndef BMON_HEAP_BOOKS_H
#define BMON_HEAP_BOOKS_H

#include "../bmon_format.h"
#include "table.h"

/* The accounts of one stack in one thread. */
typedef struct AllocationSite AllocationSite;

/* Names the metrics in the profile, unless that is done. False if the store has no room now. */
bool books_open(uint64_t mean_bytes);

/* `key` is a hash of the stack and the thread. NULL if there is none yet, or no room for one. */
AllocationSite *books_find_site(uint64_t key);
AllocationSite *books_add_site(uint64_t key, BmonRef leaf, BmonRef thread, uint32_t flags);

/* The first counts an allocation. The other two undo each other, and leave what was allocated
 * alone. False is for lack of memory. The item's key is the address, or 0 for a block that was not
 * picked. */
bool books_allocate(uint64_t address, AllocationSite *site, Worth worth);
TableItem books_release(uint64_t address);
bool books_restore(uint64_t address, AllocationSite *site, Worth worth);

/* Needs no lock. Makes the books_allocate that follows a while later wait less for memory. */
void books_expect(uint64_t address);

/* Needs no lock. False only for a block that was not picked, and for nearly all of those. */
enum { PICKED_FILTER_BITS = 16 };
extern uint8_t picked_filter[1 << PICKED_FILTER_BITS];

static inline uint8_t *filter_cell(uint64_t address) {
  return &picked_filter[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PICKED_FILTER_BITS)];
}

static inline bool may_be_picked(uint64_t address) {
  return __atomic_load_n(filter_cell(address), __ATOMIC_RELAXED);
}

/* For a new child, whose inherited blocks are its parent's to account for. */
void books_forget(void);

#endif
