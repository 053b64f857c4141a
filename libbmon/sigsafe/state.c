#include "state.h"

#include <sys/random.h>

Settings settings;
__thread Thread *current_thread;

/* A thread holds the lock across fork, and its own handler may still use it then. */
static _Atomic(Thread **) lock_holder;
static atomic_uint lock_depth;

bool try_lock(void) {
  Thread **holder = NULL;
  if (!atomic_compare_exchange_strong(&lock_holder, &holder, &current_thread) &&
      holder != &current_thread)
    return false;
  /* Nesting counts in twos, so that a handler never drops the lock of a holder that it interrupted
   * before that had counted itself. */
  atomic_fetch_add(&lock_depth, holder ? 2 : 1);
  return true;
}

void unlock(void) {
  if (atomic_load(&lock_depth) >= 2) {
    atomic_fetch_sub(&lock_depth, 2);
    return;
  }
  atomic_store(&lock_depth, 0);
  atomic_store(&lock_holder, NULL);
}

uint64_t random_number(void) {
  uint64_t number = 0;
  if (SYS(getrandom, &number, sizeof number, GRND_NONBLOCK) != sizeof number)
    number = mix(clock_ns(CLOCK_REALTIME)) ^ mix(SYS(gettid));
  return number;
}
