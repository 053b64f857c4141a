#include "program_actions.h"

#include "overhead.h"
#include "state.h"
#include "waits.h"

/* A handler of one argument takes no harm from three, so these fields need not change together. */
typedef void Handler(int, siginfo_t *, void *);
static struct {
  _Atomic(sighandler_t) handler;
  _Atomic unsigned long flags;
  _Atomic uint64_t mask;
} actions[NSIG];

KernelAction program_action(int number) {
  return (KernelAction){actions[number].handler, actions[number].flags, NULL, actions[number].mask};
}

void program_action_set(int number, KernelAction action) {
  actions[number].flags = action.flags;
  actions[number].mask = action.mask;
  actions[number].handler = action.handler;
}

KernelAction program_action_behind(int number, KernelAction real) {
  if (real.handler == (sighandler_t)(void *)relay) {
    real.handler = actions[number].handler;
    real.flags &= actions[number].flags | ~SA_SIGINFO;
  }
  return real;
}

/* A program that found `relay` behind libc's back may call it with one argument. The kernel puts
 * the other two side by side. */
static bool is_from_kernel(const siginfo_t *info, const ucontext_t *context) {
  uintptr_t after_info = (uintptr_t)info + sizeof *info;
  uintptr_t after_context =
      (uintptr_t)context + offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t);
  return after_info == (uintptr_t)context || after_context == (uintptr_t)info;
}

/* A sample that waited for the handler's return would blame the line that the handler interrupted.
 * The signal that the handler's mask may therefore lose, as a mask. */
static uint64_t spared_signal(int number, const ucontext_t *context) {
  const Thread *thread = current_thread;
  if (!thread || !thread->is_sampled || thread->clocks.signal == number)
    return 0;
  int ours = thread->clocks.signal;
  uint64_t mask = actions[number].mask;
  bool means_it = is_handler(actions[ours].handler) && !is_wholesale(mask);
  return means_it ? 0 : mask & signal_bit(ours) & ~context->uc_sigmask.__val[0];
}

__attribute__((noinline)) static void prepare_for_handler(int number, ucontext_t *context) {
  overhead_end_for_handler(current_thread);
  wait_leave_interrupted(&context->uc_mcontext);
  uint64_t spared = spared_signal(number, context);
  if (spared) {
    current_thread->is_changing_mask = true;
    SYS(rt_sigprocmask, SIG_UNBLOCK, &spared, NULL, sizeof spared);
    current_thread->is_changing_mask = false;
  }
}

/* It ends in a tail call, which leaves no frame of ours in the handler's stacks. */
void relay(int number, siginfo_t *info, void *context) {
  if (number < 1 || number >= NSIG)
    return;
  sighandler_t handler = actions[number].handler;
  if (is_from_kernel(info, context))
    prepare_for_handler(number, context);
  if (is_handler(handler))
    ((Handler *)(void *)handler)(number, info, context);
}

void send_again(siginfo_t *info) {
  long pid = SYS(getpid);
  if (info->si_code == SI_TKILL)
    SYS(rt_tgsigqueueinfo, pid, SYS(gettid), info->si_signo, info);
  else if (SYS(rt_sigqueueinfo, pid, info->si_signo, info) < 0)
    SYS(kill, pid, info->si_signo);
}

bool program_action_perform(int number, siginfo_t *info, ucontext_t *context) {
  KernelAction action = program_action(number);
  if (action.handler == SIG_DFL && is_real_time(number)) { /* the default is to die of it */
    swap_action(number, &action);
    send_again(info);
  }
  if (!is_handler(action.handler))
    return false;
  if (action.flags & SA_RESETHAND)
    actions[number].handler = SIG_DFL;
  overhead_end_for_handler(current_thread);
  wait_leave_interrupted(&context->uc_mcontext);
  uint64_t mask = (context->uc_sigmask.__val[0] | action.mask) & ~spared_signal(number, context);
  restore_signals(action.flags & SA_NODEFER ? mask : mask | signal_bit(number));
  ((Handler *)(void *)action.handler)(number, info, context);
  return true;
}
