#include "masks.h"

#include "linkage.h"
#include "sigsafe/process.h"
#include "sigsafe/sample_signal.h"
#include "sigsafe/sampling.h"

uint64_t masks_begin_thread(Thread *thread, uint64_t mask) {
  if (seems_blocked(thread, mask))
    mask |= signal_bit(thread->clocks.signal);
  if (!is_wholesale(mask) && sample_signal_minds(mask))
    sample_signal_claim(mask);
  thread->clocks.signal = sample_signal();
  return admit_samples(thread, mask);
}

/* Brings the thread's clocks in line with its real mask, and with the signal that now serves. */
static void catch_up(Thread *thread) {
  uint64_t mask = block_signals();
  if (thread->clocks.signal != sample_signal())
    sampling_follow_signal(thread, &mask);
  else if (thread->is_suspended && !(mask & signal_bit(thread->clocks.signal)))
    sampling_resume(thread);
  restore_signals(mask);
}

void masks_step_aside(uint64_t claimed) {
  int left = sample_signal();
  sample_signal_claim(claimed);
  if (current_thread)
    catch_up(current_thread);
  if (current_thread && process.threads == 1)
    sample_signal_release(left);
}

/* What the kernel is to get in place of the program's `set`. The usual paths make no system call,
 * and keep no state that a child of vfork could spoil. */
static uint64_t real_set(Thread *thread, int how, uint64_t set) {
  bool names_ours = set & signal_bit(thread->clocks.signal);
  if (how == SIG_UNBLOCK) {
    thread->mask_omits_signal |= names_ours && !is_wholesale(set);
    return set;
  }
  if (!is_wholesale(set)) {
    if (names_ours && !thread->is_suspended && process_is_ours()) {
      uint64_t mask = block_signals();
      sampling_suspend(thread);
      restore_signals(mask);
    }
    return set;
  }
  if (how == SIG_BLOCK && !names_ours) {
    uint64_t now = 0;
    SYS(rt_sigprocmask, SIG_BLOCK, NULL, &now, sizeof now);
    thread->mask_omits_signal = !seems_blocked(thread, now);
    return set;
  }
  uint64_t admitting = admit_samples(thread, set);
  return thread->is_suspended ? set : admitting;
}

static int change_mask(int how, const sigset_t *set, sigset_t *old) {
  Thread *thread = current_thread;
  if (!thread || thread->in_handler)
    return next_libc()->pthread_sigmask(how, set, old);
  thread->is_changing_mask = true;
  uint64_t asked = set ? set->__val[0] : 0;
  if (how != SIG_UNBLOCK && !is_wholesale(asked) && sample_signal_minds(asked) && process_is_ours())
    masks_step_aside(asked);
  else if (thread->clocks.signal != sample_signal() && process_is_ours())
    catch_up(thread);
  uint64_t seeming = thread->mask_omits_signal ? 0 : signal_bit(thread->clocks.signal);
  sigset_t real; /* only its first word counts */
  if (set)
    real.__val[0] = real_set(thread, how, asked);
  int error = next_libc()->pthread_sigmask(how, set ? &real : NULL, old);
  if (!error && old && is_wholesale(old->__val[0]))
    old->__val[0] |= seeming;
  if (thread->is_suspended && process_is_ours())
    catch_up(thread);
  thread->is_changing_mask = false;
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
