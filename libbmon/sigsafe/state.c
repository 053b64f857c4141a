#include "state.h"

Settings settings;
_Atomic uint64_t ignored_signals;
__thread Thread *current_thread;

/* The holder is named by the address of its own `current_thread`. A thread holds the lock across
 * fork, and its handler may take it again meanwhile. That always ends before the thread goes on. */
static _Atomic(Thread **) lock_holder;
static atomic_uint times_taken_again;

bool try_lock(void) {
  Thread **holder = NULL;
  if (atomic_compare_exchange_strong(&lock_holder, &holder, &current_thread))
    return true;
  if (holder == &current_thread)
    times_taken_again++;
  return holder == &current_thread;
}

void unlock(void) {
  if (times_taken_again > 0)
    times_taken_again--;
  else
    lock_holder = NULL;
}
