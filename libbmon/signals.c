#include "signals.h"

#include "linkage.h"
#include "sigsafe/forward.h"
#include "sigsafe/handler.h"
#include "sigsafe/process.h"
#include "thread.h"

#include <errno.h>

static bool installed;

/* Our own signals interrupt no system call, so SA_RESTART can follow the program's wish. */
static void install_handler(void) {
  struct sigaction action = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  action.sa_flags |= program_has_handler() ? program_action()->sa_flags & SA_RESTART : SA_RESTART;
  /* sigfillset would leave out the signal that cancels threads. */
  memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
  next_libc()->sigaction(SAMPLE_SIGNAL, &action, NULL);
}

void signals_start(void) {
  struct sigaction before = {0};
  next_libc()->sigaction(SAMPLE_SIGNAL, NULL, &before);
  set_program_action(&before);
  install_handler();
  installed = true;
}

bool signals_were_taken(void) {
  struct sigaction now = {0};
  return next_libc()->sigaction(SAMPLE_SIGNAL, NULL, &now) == 0 &&
         now.sa_sigaction != handle_signal;
}

/* A child of vfork shares our memory, but has actions of its own. */
static int change_action(int number, const struct sigaction *wanted, struct sigaction *old) {
  if (number != SAMPLE_SIGNAL || !installed)
    return next_libc()->sigaction(number, wanted, old);
  struct sigaction before = *program_action();
  if (wanted && !process_is_ours())
    next_libc()->sigaction(number, wanted, NULL);
  else if (wanted) {
    set_program_action(wanted);
    install_handler();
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
