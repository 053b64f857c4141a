#include "sample_signal.h"

#include "program_actions.h"

#include <stdatomic.h>

/* The first two are ignored by default, so a stray one kills nothing. The last never merges with
 * another of its number, so it can be shared without loss. Valgrind and qemu take higher ones. */
enum { LAST_RESORT = 57 };
static const int CANDIDATES[] = {SIGURG, SIGWINCH, LAST_RESORT};

static KernelAction own_action;
static atomic_int position;
static _Atomic uint64_t claimed, held;

int sample_signal(void) {
  return CANDIDATES[atomic_load_explicit(&position, memory_order_acquire)];
}

bool sample_signal_minds(uint64_t signals) {
  return signals & (signal_bit(SIGURG) | signal_bit(SIGWINCH)) & ~claimed;
}

bool sample_signal_is_held(int number) {
  return held & signal_bit(number);
}

void sample_signal_match_program(int number) {
  KernelAction action = own_action, theirs = program_action(number);
  if (is_handler(theirs.handler) && !(theirs.flags & SA_RESTART))
    action.flags &= ~SA_RESTART;
  swap_action(number, &action);
}

/* Threads that do this at once all come to the same result, so it needs no lock. */
static bool hold(int number) {
  KernelAction theirs = swap_action(number, NULL);
  if (theirs.handler == own_action.handler)
    return true;
  if (number != LAST_RESORT && (is_handler(theirs.handler) || claimed & signal_bit(number)))
    return false;
  program_action_set(number, program_action_behind(number, theirs));
  held |= signal_bit(number);
  sample_signal_match_program(number);
  return true;
}

static int hold_first_free(int from) {
  while (!hold(CANDIDATES[from]))
    from++;
  return from;
}

void sample_signal_start(const KernelAction *action, uint64_t claims) {
  own_action = *action;
  claimed = claims;
  position = hold_first_free(0);
}

void sample_signal_claim(uint64_t signals) {
  claimed |= signals;
  int now = position;
  while (CANDIDATES[now] != LAST_RESORT && claimed & signal_bit(CANDIDATES[now]))
    if (atomic_compare_exchange_strong(&position, &now, hold_first_free(now + 1)))
      now = position;
}

void sample_signal_release(int number) {
  KernelAction theirs = program_action(number);
  if (sample_signal_is_held(number) && number != sample_signal() && !is_handler(theirs.handler)) {
    swap_action(number, &theirs);
    held &= ~signal_bit(number);
  }
}

bool sample_signal_was_taken(int number) {
  return swap_action(number, NULL).handler != own_action.handler;
}
