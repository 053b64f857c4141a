#include "signals.h"

#include "linkage.h"
#include "masks.h"
#include "sigsafe/handler.h"
#include "sigsafe/process.h"
#include "sigsafe/program_actions.h"
#include "sigsafe/sample_signal.h"

static bool started;

/* For a handler that was installed before we started, or by a function of libc's. */
static void relay_present_handler(int number) {
  KernelAction action = swap_action(number, NULL);
  void *handler = action.handler;
  sample_signal_note_action(number, action.handler);
  if (!is_handler(handler) || handler == relay || handler == handle_signal)
    return;
  program_action_set(number, action);
  action.handler = (void *)relay;
  action.flags |= SA_SIGINFO;
  swap_action(number, &action);
}

/* Only libc knows the code by which a handler returns, so we have it install ours for a moment. */
static KernelAction own_action(void) {
  struct sigaction action = {.sa_sigaction = handle_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  KernelAction before = swap_action(SIGUSR2, NULL);
  next_libc()->sigaction(SIGUSR2, &action, NULL);
  return swap_action(SIGUSR2, &before);
}

void signals_start(uint64_t mask) {
  KernelAction action = own_action();
  sample_signal_start(&action, is_wholesale(mask) ? 0 : mask);
  for (int number = 1; number < NSIG; number++)
    if (number != __SIGRTMIN && number != __SIGRTMIN + 1) /* libc's own */
      relay_present_handler(number);
  started = true;
}

static KernelAction kernel_form(const struct sigaction *action) {
  return (KernelAction){action->sa_handler, (unsigned)action->sa_flags, NULL,
                        action->sa_mask.__val[0]};
}

/* A child of vfork shares our memory, but has actions of its own. */
static void change_held_action(int number, const struct sigaction *wanted, struct sigaction *old) {
  KernelAction before = program_action(number);
  if (wanted && !process_is_ours())
    next_libc()->sigaction(number, wanted, NULL);
  else if (wanted && wanted->sa_sigaction != handle_signal) {
    program_action_set(number, kernel_form(wanted));
    sample_signal_match_program(number);
  }
  if (old)
    *old = (struct sigaction){
        .sa_handler = before.handler, .sa_flags = (int)before.flags, .sa_mask = {{before.mask}}};
}

static bool needs_relay(sighandler_t handler) {
  return is_handler(handler) && (void *)handler != relay && (void *)handler != handle_signal &&
         process_is_ours();
}

/* For an action that has been set. A handler was noted before. */
static void note_other_action(int number, sighandler_t handler) {
  if ((handler == SIG_IGN || handler == SIG_DFL) && process_is_ours())
    sample_signal_note_action(number, handler);
}

static int change_other_action(int number, const struct sigaction *wanted, struct sigaction *old) {
  KernelAction before = program_action(number);
  struct sigaction relayed;
  if (wanted && needs_relay(wanted->sa_handler)) {
    program_action_set(number, kernel_form(wanted));
    relayed = *wanted;
    relayed.sa_sigaction = relay;
    relayed.sa_flags |= SA_SIGINFO;
    wanted = &relayed;
  }
  sighandler_t handler = wanted ? wanted->sa_handler : SIG_ERR; /* `old` may overwrite it */
  if (next_libc()->sigaction(number, wanted, old) != 0)
    return -1;
  note_other_action(number, handler);
  if (old && old->sa_sigaction == relay)
    old->sa_handler = before.handler;
  if (old && !(before.flags & SA_SIGINFO) && is_handler(before.handler) &&
      (old->sa_handler == before.handler || old->sa_handler == SIG_DFL)) /* or was reset to it */
    old->sa_flags &= ~SA_SIGINFO;
  return 0;
}

static bool is_watched(int number) {
  return started && number > 0 && number < NSIG;
}

static void step_aside_for(int number, sighandler_t handler) {
  if (sample_signal_minds(signal_bit(number)) && needs_relay(handler))
    masks_step_aside(signal_bit(number));
  if (ignored_signals & signal_bit(number) && needs_relay(handler))
    sample_signal_note_action(number, handler);
}

static int change_action(int number, const struct sigaction *wanted, struct sigaction *old) {
  if (!is_watched(number))
    return next_libc()->sigaction(number, wanted, old);
  if (wanted)
    step_aside_for(number, wanted->sa_handler);
  if (!sample_signal_is_held(number))
    return change_other_action(number, wanted, old);
  change_held_action(number, wanted, old);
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

/* libc must choose the flags where it can, as only it knows what siginterrupt() has asked. */
INTERPOSED sighandler_t signal(int number, sighandler_t handler) {
  if (!is_watched(number))
    return next_libc()->signal(number, handler);
  step_aside_for(number, handler);
  if (sample_signal_is_held(number))
    return change_handler(number, handler, SA_RESTART);
  sighandler_t before = program_action(number).handler, old = next_libc()->signal(number, handler);
  if (old != SIG_ERR && needs_relay(handler))
    relay_present_handler(number);
  else if (old != SIG_ERR)
    note_other_action(number, handler);
  return (void *)old == relay ? before : old;
}

/* What signal() means under a strict -std=. */
INTERPOSED sighandler_t __sysv_signal(int number, sighandler_t handler) {
  return change_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}
