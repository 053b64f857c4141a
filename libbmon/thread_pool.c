#include "thread_pool.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* Only touched pages cost memory. The program's SA_ONSTACK handlers may run on this stack too. */
enum { GUARD_SIZE = 64 << 10, ALTSTACK_SIZE = 256 << 10 };

/* Under a limit on address space we take smaller stacks, and only a share of the limit in all. */
enum { FRUGAL_ALTSTACK_SIZE = 64 << 10, LIMIT_SHARE = 32 };

typedef struct Slot {
  struct Slot *next;
  atomic_bool is_taken;
  _Alignas(Thread) char thread[];
} Slot;

static _Atomic(Slot *) newest, last_returned;
static atomic_int idle_count;
static atomic_size_t mapped_size;

static Slot *slot_of(Thread *thread) {
  return (Slot *)((char *)thread - offsetof(Slot, thread));
}

static Thread *map_thread(void) {
  struct rlimit limit;
  bool is_limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  size_t guard = is_limited ? getauxval(AT_PAGESZ) : GUARD_SIZE;
  size_t stack = is_limited ? FRUGAL_ALTSTACK_SIZE : ALTSTACK_SIZE;
  size_t size = guard + stack + sizeof(Slot) + sizeof(Thread) + settings.depth * sizeof(TrailFrame);
  if (is_limited && newest && mapped_size + size > limit.rlim_cur / LIMIT_SHARE)
    return NULL;
  long block = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (block < 0)
    return NULL;
  mapped_size += size;
  SYS(mprotect, block, guard, PROT_NONE);
  Slot *slot = (Slot *)(block + guard + stack);
  Thread *thread = (Thread *)slot->thread;
  thread->own_altstack = (stack_t){.ss_sp = (char *)block + guard, .ss_size = stack};
  thread->is_frugal = is_limited;
  slot->is_taken = true;
  slot->next = newest;
  while (!atomic_compare_exchange_weak(&newest, &slot->next, slot)) {
  }
  return thread;
}

static Slot *take_from(Slot *slot) {
  while (slot && (slot->is_taken || atomic_exchange(&slot->is_taken, true)))
    slot = slot->next;
  return slot;
}

Thread *thread_pool_take(void) {
  Slot *slot = idle_count > 0 ? take_from(last_returned) : NULL;
  if (!slot && idle_count > 0)
    slot = take_from(newest);
  if (!slot)
    return map_thread();
  idle_count--;
  last_returned = slot->next;
  return (Thread *)slot->thread;
}

void thread_pool_return(Thread *thread) {
  memset(thread, 0, offsetof(Thread, own_altstack));
  slot_of(thread)->is_taken = false;
  last_returned = slot_of(thread);
  idle_count++;
}

Thread *thread_pool_next_made(Thread *after) {
  Slot *slot = after ? slot_of(after)->next : newest;
  return slot ? (Thread *)slot->thread : NULL;
}

Thread *thread_pool_next(Thread *after) {
  do
    after = thread_pool_next_made(after);
  while (after && !slot_of(after)->is_taken);
  return after;
}
