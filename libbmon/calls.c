#include "calls.h"

#include "errand.h"
#include "sigsafe/overhead.h"
#include "sigsafe/process.h"
#include "sigsafe/store.h"
#include "sigsafe/walk.h"
#include "sigsafe/warn.h"
#include "thread_pool.h"

#include <sys/mman.h>

/* Marks the `from` of an entry whose code may have been unloaded. It then fits no call, until its
 * counter is found to be that of the code which is there now. */
static const uintptr_t DOUBTED = UINT64_C(1) << 63;

enum { FIRST_CAPACITY = 1 << 9, GROWTH = 4 };

__thread CallTable *call_table;
atomic_bool calls_are_counted;

static size_t capacity_of(const CallTable *table) {
  return table ? table->offset_mask / sizeof(CallEntry) + 1 : 0;
}

static bool counts_places(const CallEntry *entry, const BmonCalls *places) {
  const BmonCalls *record =
      (const BmonCalls *)((char *)entry->counter - offsetof(BmonCalls, calls));
  return record->caller == places->caller && record->callee == places->callee;
}

/* The entry of a call between these places, or else the free one where it belongs. With no places,
 * it is always a free one. */
static CallEntry *find_entry(CallTable *table, uintptr_t from, uintptr_t to,
                             const BmonCalls *places) {
  for (uint64_t offset = call_hash(from, to);; offset += sizeof(CallEntry)) {
    CallEntry *entry = &table->entries[(offset & table->offset_mask) / sizeof *entry];
    if (!entry->to || (places && (entry->from & ~DOUBTED) == from && entry->to == to &&
                       counts_places(entry, places)))
      return entry;
  }
}

static CallTable *larger_table(const CallTable *old) {
  size_t capacity = old ? GROWTH * capacity_of(old) : FIRST_CAPACITY;
  long block = SYS(mmap, NULL, sizeof *old + capacity * sizeof(CallEntry), PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block < 0)
    return NULL;
  CallTable *table = (CallTable *)block;
  *table = (CallTable){.offset_mask = (capacity - 1) * sizeof(CallEntry),
                       .count = old ? old->count : 0,
                       .pid = process.pid};
  for (size_t i = 0; i < capacity_of(old); i++)
    if (old->entries[i].to)
      *find_entry(table, old->entries[i].from & ~DOUBTED, old->entries[i].to, NULL) =
          old->entries[i];
  return table;
}

static uint64_t *add_counter(const BmonCalls *places) {
  BmonCalls *record = store_reserve(sizeof *record);
  if (!record)
    return NULL;
  record->caller = places->caller;
  record->callee = places->callee;
  store_publish(record, BMON_CALLS);
  return &record->calls;
}

/* Counts that are not exact are worse than none, so the first that is lost is the last. */
static bool give_up(void) {
  calls_are_counted = false;
  WARN(ABOUT_COUNTS,
       "there is no room for more call counts, so counting has stopped and the counts "
       "are too low; give the program more memory or disk space");
  return true;
}

/* A thread that follows another in the same memory goes on with that one's counters. */
static bool count_call(Thread *thread, void *data, bool is_last_try) {
  const CallEntry *call = data;
  CallTable *table =
      thread->calls && thread->calls->pid == (uint64_t)process.pid ? thread->calls : NULL;
  if (!table || 2 * table->count >= capacity_of(table))
    table = larger_table(table);
  if (!table)
    return give_up();
  thread->calls = table;
  has_counted_calls = true;
  if (thread == current_thread)
    call_table = table;
  BmonCalls places;
  bool is_placed =
      find_place(call->from - 1, &places.caller) && find_place(call->to - 1, &places.callee);
  CallEntry *entry = is_placed ? find_entry(table, call->from, call->to, &places) : NULL;
  uint64_t *counter = !entry ? NULL : entry->to ? entry->counter : add_counter(&places);
  if (!counter)
    return (is_last_try || store_is_full()) && give_up();
  table->count += !entry->to;
  *entry = (CallEntry){call->from, call->to, counter, 0};
  ++*counter;
  return true;
}

void count_new_call(uintptr_t from, uintptr_t to) {
  if (!process.sampling)
    calls_are_counted = false;
  else if (!current_thread || !current_thread->in_handler)
    errand_run(count_call, &(CallEntry){.from = from, .to = to});
}

static bool may_be_gone(uintptr_t return_address, uintptr_t start, uintptr_t end) {
  return (return_address > start && return_address <= end) || !module_is_at(return_address - 1);
}

/* The tables' own threads go on meanwhile, which is safe since a table is never unmapped. */
void calls_doubt_unloaded(uintptr_t start, uintptr_t end) {
  for (Thread *thread = thread_pool_next_made(NULL); thread;
       thread = thread_pool_next_made(thread)) {
    CallTable *table = thread->calls;
    for (size_t i = 0; i < capacity_of(table); i++) {
      CallEntry entry = table->entries[i];
      if (entry.to && !(entry.from & DOUBTED) &&
          (may_be_gone(entry.from, start, end) || may_be_gone(entry.to, start, end)))
        __atomic_fetch_or(&table->entries[i].from, DOUBTED, __ATOMIC_RELAXED);
    }
  }
}
