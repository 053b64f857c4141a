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
  do { /* another thread may be doing the same */
    action.mask = ~ignored_signals;
    swap_action(number, &action);
  } while (action.mask != ~ignored_signals);
}

static bool is_ignoring(int number, sighandler_t handler) {
  return handler == SIG_IGN || (handler == SIG_DFL && (number == SIGCHLD || number == SIGCONT ||
                                                       number == SIGURG || number == SIGWINCH));
}

void sample_signal_note_action(int number, sighandler_t handler) {
  uint64_t bit = signal_bit(number);
  bool is_ignored = is_ignoring(number, handler) && !sample_signal_is_held(number);
  uint64_t before = is_ignored ? atomic_fetch_or(&ignored_signals, bit)
                               : atomic_fetch_and(&ignored_signals, ~bit);
  if (is_ignored == ((before & bit) != 0))
    return;
  for (size_t i = 0; i < sizeof CANDIDATES / sizeof *CANDIDATES; i++)
    if (sample_signal_is_held(CANDIDATES[i]) && !sample_signal_was_taken(CANDIDATES[i]))
      sample_signal_match_program(CANDIDATES[i]);
}

void sample_signal_review_ignored(void) {
  for (uint64_t left = ignored_signals; left; left &= left - 1) {
    int number = __builtin_ctzll(left) + 1;
    sighandler_t handler = swap_action(number, NULL).handler;
    if (is_handler(handler))
      sample_signal_note_action(number, handler);
  }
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
  sample_signal_note_action(number, own_action.handler);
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
    sample_signal_note_action(number, theirs.handler);
  }
}

bool sample_signal_was_taken(int number) {
  return swap_action(number, NULL).handler != own_action.handler;
}
