#include "errand.h"

#include "sigsafe/process.h"
#include "thread_pool.h"

enum { MOST_TRIES = 100000, STACK_ALIGNMENT = 16 };

/* Global, because aarch64 calls it through the GOT, where a local symbol would lose its offset. */
void call_on_stack(void *data, void (*function)(void *), uintptr_t top);
__asm__(".pushsection .text\n .balign 16\n .globl call_on_stack\n .hidden call_on_stack\n"
        ".type call_on_stack, %function\n "
        "call_on_stack:\n" ARCH_CALL_ON_STACK
        ".size call_on_stack, . - call_on_stack\n .popsection\n");

/* For threads that began out of our sight, or that have ended and still run their destructors. */
static Thread *stand_in;
static atomic_bool is_stand_in_busy;

typedef struct {
  Thread *thread;
  Errand *errand;
  void *data;
} Trip;

static void keep_trying(void *data) {
  const Trip *trip = data;
  for (int tries = 1; process.sampling; tries++) {
    bool is_last = tries == MOST_TRIES;
    if ((process_open() && trip->errand(trip->thread, trip->data, is_last)) || is_last)
      return;
    SYS(sched_yield);
  }
}

/* A handler of the program's may be running on that stack already. */
static void run_on_own_stack(Trip *trip) {
  const stack_t *stack = &trip->thread->own_altstack;
  uintptr_t bottom = (uintptr_t)stack->ss_sp;
  if ((uintptr_t)trip - bottom < stack->ss_size)
    keep_trying(trip);
  else
    call_on_stack(trip, keep_trying, (bottom + stack->ss_size) & -(uintptr_t)STACK_ALIGNMENT);
}

static void run_with_signals_blocked(Thread *own, Errand *errand, void *data) {
  int saved_errno = errno;
  uint64_t mask = block_signals();
  while (!own && atomic_exchange(&is_stand_in_busy, true))
    SYS(sched_yield);
  if (!own && !stand_in)
    stand_in = thread_pool_take();
  Trip trip = {own ?: stand_in, errand, data};
  if (trip.thread && process_enter()) {
    run_on_own_stack(&trip);
    process_leave();
  }
  if (!own)
    is_stand_in_busy = false;
  restore_own_mask(own, mask);
  errno = saved_errno;
}

void errand_run(Errand *errand, void *data) {
  if (process_is_ours())
    run_with_signals_blocked(current_thread, errand, data);
}

/* The pool has taken back all but the one living thread's memory. */
void errands_forget_after_fork(void) {
  is_stand_in_busy = false;
  stand_in = NULL;
}
