#include "altstack.h"

#include "linkage.h"
#include "sigsafe/process.h"

#include <errno.h>

/* Room for a handler of the program's, with ours on top of it. */
enum { SHAREABLE_SIZE = 64 << 10 };

static void choose_stack(Thread *thread) {
  const stack_t *theirs = &thread->program_altstack;
  if (theirs->ss_flags & SS_DISABLE || theirs->ss_size < SHAREABLE_SIZE)
    SYS(sigaltstack, &thread->own_altstack, NULL);
}

void altstack_begin(Thread *thread) {
  SYS(sigaltstack, NULL, &thread->program_altstack);
  choose_stack(thread);
}

static bool is_ours(const Thread *thread, const stack_t *stack) {
  return stack->ss_sp == thread->own_altstack.ss_sp;
}

bool altstack_end(Thread *thread) {
  stack_t now = {0};
  SYS(sigaltstack, NULL, &now);
  return !is_ours(thread, &now) || SYS(sigaltstack, &thread->program_altstack, NULL) == 0;
}

/* The kernel judges the program's request. No signal comes between that and our correction. */
static long change_stack(Thread *thread, const stack_t *wanted, stack_t *old) {
  stack_t before = {0};
  uint64_t mask = block_signals();
  long result = SYS(sigaltstack, wanted, &before);
  if (is_ours(thread, &before)) {
    int on_it = before.ss_flags & SS_ONSTACK;
    before = thread->program_altstack;
    before.ss_flags |= before.ss_flags & SS_DISABLE ? 0 : on_it;
  }
  if (result == 0 && wanted && process_is_ours())
    altstack_begin(thread);
  if (result == 0 && old)
    *old = before;
  restore_signals(mask);
  return result;
}

INTERPOSED int sigaltstack(const stack_t *wanted, stack_t *old) {
  Thread *thread = current_thread;
  if (!thread)
    return next_libc()->sigaltstack(wanted, old);
  long result = change_stack(thread, wanted, old);
  if (result < 0)
    errno = (int)-result;
  return result < 0 ? -1 : 0;
}
