#include "signals.h"

#include "linkage.h"
#include "sigsafe/forward.h"
#include "sigsafe/handler.h"
#include "sigsafe/process.h"
#include "thread.h"

#include <errno.h>

static bool installed;

/* The signals whose action has lost SAMPLE_SIGNAL from its mask. */
static _Atomic uint64_t lenient_actions;

/* Our own signals interrupt no system call, so SA_RESTART can follow the program's wish. */
static void install_handler(void) {
  struct sigaction action = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  action.sa_flags |= program_has_handler() ? program_action()->sa_flags & SA_RESTART : SA_RESTART;
  /* sigfillset would leave out the signal that cancels threads. */
  memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
  next_libc()->sigaction(SAMPLE_SIGNAL, &action, NULL);
}

/* A sample that waits for a handler's return would blame the line that the handler interrupted. So
 * a mask that was filled wholesale lets samples through, as a thread's does. */
static bool wants_leniency(const struct sigaction *action) {
  return is_wholesale(&action->sa_mask) && has_signal(&action->sa_mask, SAMPLE_SIGNAL) &&
         !program_has_handler();
}

static int change_other_action(int number, const struct sigaction *wanted, struct sigaction *old) {
  uint64_t bit = signal_bit(number);
  bool was_lenient = lenient_actions & bit;
  bool is_lenient = wanted ? wants_leniency(wanted) : was_lenient;
  if (is_lenient != was_lenient && !process_is_ours())
    is_lenient = was_lenient;
  struct sigaction lenient;
  if (wanted && is_lenient && wants_leniency(wanted)) {
    lenient = *wanted;
    sigdelset(&lenient.sa_mask, SAMPLE_SIGNAL);
    wanted = &lenient;
  }
  if (next_libc()->sigaction(number, wanted, old) != 0)
    return -1;
  if (is_lenient != was_lenient)
    lenient_actions ^= bit;
  if (old && was_lenient && is_wholesale(&old->sa_mask))
    sigaddset(&old->sa_mask, SAMPLE_SIGNAL);
  return 0;
}

/* For actions that were set before we started, or before the program had a use for our signal. */
static void review_actions(uint64_t numbers) {
  int saved_errno = errno;
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (numbers & signal_bit(number) && change_other_action(number, NULL, &action) == 0 &&
        is_wholesale(&action.sa_mask))
      change_other_action(number, &action, NULL);
  }
  errno = saved_errno;
}

void signals_start(void) {
  struct sigaction before = {0};
  next_libc()->sigaction(SAMPLE_SIGNAL, NULL, &before);
  set_program_action(&before);
  install_handler();
  review_actions(~signal_bit(SAMPLE_SIGNAL));
  installed = true;
}

bool signals_were_taken(void) {
  struct sigaction now = {0};
  return next_libc()->sigaction(SAMPLE_SIGNAL, NULL, &now) == 0 &&
         now.sa_sigaction != handle_signal;
}

/* A child of vfork shares our memory, but has actions of its own. */
static int change_action(int number, const struct sigaction *wanted, struct sigaction *old) {
  if (!installed || number < 1 || number >= NSIG)
    return next_libc()->sigaction(number, wanted, old);
  if (number != SAMPLE_SIGNAL)
    return change_other_action(number, wanted, old);
  struct sigaction before = *program_action();
  if (wanted && !process_is_ours())
    next_libc()->sigaction(number, wanted, NULL);
  else if (wanted) {
    set_program_action(wanted);
    install_handler();
    if (program_has_handler())
      review_actions(lenient_actions);
  }
  if (old)
    *old = before;
  return 0;
}

INTERPOSED int sigaction(int number, const struct sigaction *wanted, struct sigaction *old) {
  return change_action(number, wanted, old);
}

static sighandler_t change_handler(int number, sighandler_t handler, int flags) {
  struct sigaction wanted = {.sa_handler = handler, .sa_flags = flags}, old;
  if (handler == SIG_ERR) {
    errno = EINVAL;
    return SIG_ERR;
  }
  return change_action(number, &wanted, &old) == 0 ? old.sa_handler : SIG_ERR;
}

INTERPOSED sighandler_t signal(int number, sighandler_t handler) {
  return number == SAMPLE_SIGNAL ? change_handler(number, handler, SA_RESTART)
                                 : next_libc()->signal(number, handler);
}

/* What signal() means under a strict -std=. */
INTERPOSED sighandler_t __sysv_signal(int number, sighandler_t handler) {
  return change_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

/* Blocking every signal says nothing about ours. A program that names it or handles it means it. */
static Blocking blocking_after(const Thread *thread, int how, const sigset_t *set) {
  bool named = has_signal(set, SAMPLE_SIGNAL);
  if (how == SIG_UNBLOCK)
    return named ? BLOCKED_NOT : thread->blocking;
  if (how == SIG_SETMASK && !named)
    return BLOCKED_NOT;
  if (how != SIG_SETMASK && (how != SIG_BLOCK || !named || thread->blocking == BLOCKED_REALLY))
    return thread->blocking;
  return is_wholesale(set) && !program_has_handler() ? BLOCKED_SEEMINGLY : BLOCKED_REALLY;
}

/* While the signal is really blocked the clocks stand still, or sigwait would return ours. */
static int change_mask(int how, const sigset_t *set, sigset_t *old) {
  Thread *thread = current_thread;
  if (!thread || thread->in_handler)
    return next_libc()->pthread_sigmask(how, set, old);
  Blocking before = thread->blocking, after = set ? blocking_after(thread, how, set) : before;
  if (after != before && !process_is_ours())
    return next_libc()->pthread_sigmask(how, set, old);
  sigset_t lenient;
  if (set && after == BLOCKED_SEEMINGLY) {
    lenient = *set;
    sigdelset(&lenient, SAMPLE_SIGNAL);
    set = &lenient;
  }
  if (after == BLOCKED_REALLY)
    threads_stop_clocks();
  thread->blocking = after;
  int error = next_libc()->pthread_sigmask(how, set, old);
  if (before == BLOCKED_REALLY && thread->blocking != BLOCKED_REALLY)
    threads_start_clocks();
  /* siglongjmp and the return from a handler restore a mask without us, hence the second test. */
  if (!error && old && before == BLOCKED_SEEMINGLY && is_wholesale(old))
    sigaddset(old, SAMPLE_SIGNAL);
  return error;
}

INTERPOSED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
  return change_mask(how, set, old);
}

INTERPOSED int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
  int error = change_mask(how, set, old);
  if (error)
    errno = error;
  return error ? -1 : 0;
}

void signals_begin_thread(Thread *thread) {
  sigset_t mask;
  sigemptyset(&mask);
  next_libc()->pthread_sigmask(SIG_BLOCK, NULL, &mask);
  if (has_signal(&mask, SAMPLE_SIGNAL))
    change_mask(SIG_SETMASK, &mask, NULL);
}
