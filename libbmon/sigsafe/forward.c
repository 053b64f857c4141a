#include "forward.h"

#include "process.h"

/* A new action goes to the next slot, so that a handler in another thread reads a whole one. */
enum { SLOTS = 4 };
static struct sigaction actions[SLOTS];
static atomic_uint last_taken, current;

const struct sigaction *program_action(void) {
  return &actions[current];
}

void set_program_action(const struct sigaction *action) {
  unsigned slot = ++last_taken % SLOTS;
  actions[slot] = *action;
  current = slot;
}

static bool is_handler(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

bool program_has_handler(void) {
  return is_handler(program_action());
}

/* The program believes the signal blocked here. Make that true, and send the signal again. */
static void leave_pending(Thread *thread, int number, siginfo_t *info, ucontext_t *context) {
  clocks_stop(&thread->clocks, process_is_paused());
  thread->blocking = BLOCKED_REALLY;
  context->uc_sigmask.__val[0] |= signal_bit(number);
  long pid = SYS(getpid);
  if (info->si_code == SI_TKILL)
    SYS(rt_tgsigqueueinfo, pid, SYS(gettid), number, info);
  else if (SYS(rt_sigqueueinfo, pid, number, info) < 0)
    SYS(kill, pid, number);
}

void forward_signal(int number, siginfo_t *info, ucontext_t *context) {
  Thread *thread = current_thread;
  if (thread && thread->blocking == BLOCKED_SEEMINGLY && is_wholesale(&context->uc_sigmask) &&
      process_is_ours()) {
    leave_pending(thread, number, info, context);
    return;
  }
  struct sigaction action = *program_action();
  if (!is_handler(&action))
    return;
  if (action.sa_flags & SA_RESETHAND)
    set_program_action(&(struct sigaction){.sa_handler = SIG_DFL});
  uint64_t mask = context->uc_sigmask.__val[0] | action.sa_mask.__val[0];
  if (!(action.sa_flags & SA_NODEFER))
    mask |= signal_bit(number);
  restore_signals(mask);
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(number, info, context);
  else
    action.sa_handler(number);
}
