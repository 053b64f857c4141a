#include "calls.h"

#include "errand.h"
#include "sigsafe/process.h"
#include "sigsafe/store.h"
#include "sigsafe/walk.h"
#include "sigsafe/warn.h"
#include "thread_pool.h"

#include <sys/mman.h>

/* The `from` of an entry that fits no call any more, and only keeps later ones within reach. */
enum { RETIRED = 1 };

enum { FIRST_CAPACITY = 1 << 9, GROWTH = 4 };

__thread CallTable *call_table;
atomic_bool calls_are_counted;

static size_t capacity_of(const CallTable *table) {
  return table ? table->offset_mask / sizeof(CallEntry) + 1 : 0;
}

/* The call's entry, or else the free one where it belongs. */
static CallEntry *find_entry(CallTable *table, uintptr_t from, uintptr_t to) {
  for (uint64_t offset = call_hash(from, to);; offset += sizeof(CallEntry)) {
    CallEntry *entry = &table->entries[(offset & table->offset_mask) / sizeof *entry];
    if (!entry->to || (entry->from == from && entry->to == to))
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
  *table = (CallTable){.offset_mask = (capacity - 1) * sizeof(CallEntry), .pid = process.pid};
  for (size_t i = 0; i < capacity_of(old); i++)
    if (old->entries[i].to && old->entries[i].from != RETIRED) {
      *find_entry(table, old->entries[i].from, old->entries[i].to) = old->entries[i];
      table->count++;
    }
  return table;
}

static uint64_t *add_counter(uintptr_t from, uintptr_t to) {
  uint64_t caller, callee;
  BmonCalls *record = find_place(from - 1, &caller) && find_place(to - 1, &callee)
                          ? store_reserve(sizeof *record)
                          : NULL;
  if (!record)
    return NULL;
  record->caller = caller;
  record->callee = callee;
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
  if (thread == current_thread)
    call_table = table;
  CallEntry *entry = find_entry(table, call->from, call->to);
  uint64_t *counter = entry->to ? entry->counter : add_counter(call->from, call->to);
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
    errand_run(LOSS_COUNTING_CALLS, count_call, &(CallEntry){.from = from, .to = to});
}

static bool is_loaded(uintptr_t return_address) {
  Module scratch;
  return module_at(return_address - 1, &scratch);
}

/* No thread can be making such a call now, and a table is never unmapped. */
void calls_forget_unloaded(void) {
  for (Thread *thread = thread_pool_next_made(NULL); thread;
       thread = thread_pool_next_made(thread)) {
    CallTable *table = thread->calls;
    for (size_t i = 0; i < capacity_of(table); i++) {
      CallEntry *entry = &table->entries[i];
      if (entry->to && entry->from != RETIRED && !(is_loaded(entry->from) && is_loaded(entry->to)))
        __atomic_store_n(&entry->from, RETIRED, __ATOMIC_RELAXED);
    }
  }
}
