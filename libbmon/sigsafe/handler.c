#include "handler.h"

#include "overhead.h"
#include "pace.h"
#include "process.h"
#include "program_actions.h"
#include "sample_signal.h"
#include "sampling.h"
#include "spot.h"
#include "store.h"
#include "tree.h"
#include "waits.h"
#include "walk.h"

enum { STACK_NEEDED = 16 << 10, MOST_POSTPONED_NS = 100000000 };

/* A program that bypasses libc can put us on an alternate stack that is too small. */
static bool has_stack_room(const ucontext_t *context) {
  uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
  return room >= STACK_NEEDED;
}

/* NULL asks to try again at the next sample. */
static BmonCount *find_count(Thread *thread, const mcontext_t *context, Mode mode) {
  static const uint32_t flags[] = {
      [MODE_UNKNOWN] = 0, [MODE_USER] = BMON_COUNT_PAST_STALL, [MODE_KERNEL] = BMON_COUNT_KERNEL};
  if (!process_open())
    return NULL;
  BmonCount *count = NULL;
  BmonRef thread_ref = process_thread(thread), leaf;
  WalkResult result = walk_stack(thread, context);
  if (thread_ref && result != WALK_BLOCKED &&
      tree_enter(&thread->trail, thread->frames, thread->trail.depth, &leaf))
    count = tree_count(leaf, thread_ref,
                       flags[mode] | (result == WALK_TRUNCATED ? BMON_COUNT_TRUNCATED : 0));
  return !count && store_is_full() ? process.overflow : count;
}

static void count_sample(Thread *thread, const ucontext_t *context, Charge charge) {
  const char *loss =
      has_stack_room(context) ? overhead_cause(thread, &context->uc_mcontext) : LOSS_SMALL_STACK;
  if (loss) {
    process_note_loss(loss, NULL, charge.weight_ns);
    return;
  }
  BmonCount *count = find_count(thread, &context->uc_mcontext, charge.mode);
  if (count) {
    process_count(count, charge.weight_ns + thread->postponed_ns, 1);
    thread->postponed_ns = 0;
  } else if (thread->postponed_ns < MOST_POSTPONED_NS)
    thread->postponed_ns += charge.weight_ns;
}

static void take_sample(Thread *thread, Source source, const ucontext_t *context) {
  if (!thread->is_sampled || !process_enter())
    return;
  thread->in_handler = true;
  Charge charge =
      sampling_weigh(thread, source, spot_of(&context->uc_mcontext, thread->is_changing_mask));
  if (charge.weight_ns > 0 && !process_is_paused())
    count_sample(thread, context, charge);
  if (source == SOURCE_TICK && process_tick(thread))
    sample_signal_review_ignored();
  if (source == SOURCE_TICK && settings.measures_pace && !process_is_paused())
    pace_probe(thread);
  sampling_adjust_clocks(thread, source);
  thread->in_handler = false;
  process_leave();
}

/* A signal of the program's has come through a mask that the program believes to block it. So the
 * program has a use for it. Makes the belief true, and the signal pending. */
static bool hold_back(Thread *thread, siginfo_t *info, uint64_t *mask) {
  uint64_t bit = signal_bit(info->si_signo);
  if (info->si_signo != thread->clocks.signal || !seems_blocked(thread, *mask) || *mask & bit ||
      !process_is_ours())
    return false;
  sample_signal_claim(bit);
  sampling_suspend(thread);
  *mask |= bit;
  if (thread->clocks.signal != sample_signal())
    sampling_follow_signal(thread, mask);
  send_again(info);
  return true;
}

/* Only then does a failed wait show whether a handler of the program's has run. The two signals
 * below SIGRTMIN are libc's own. */
static bool all_handlers_are_relayed(void) {
  for (int number = 1; number < NSIG; number++) {
    void *handler = swap_action(number, NULL).handler;
    if (is_handler(handler) && handler != relay && handler != handle_signal &&
        number != __SIGRTMIN && number != __SIGRTMIN + 1)
      return false;
  }
  return true;
}

static void mend_wait(ucontext_t *context, int blocked_signal, bool woke_it) {
  BrokenWait wait = wait_broken_in(&context->uc_mcontext, woke_it);
  if (wait == WAIT_TO_CONTINUE)
    wait_continue(context, blocked_signal);
  else if (wait == WAIT_TO_REPEAT && all_handlers_are_relayed())
    wait_repeat(&context->uc_mcontext);
}

void handle_signal(int number, siginfo_t *info, void *context) {
  ucontext_t *interrupted = context;
  uint64_t *mask = &interrupted->uc_sigmask.__val[0];
  Thread *thread = current_thread;
  Source source = clocks_source(thread ? &thread->clocks : NULL, info);
  if (source == SOURCE_PROGRAM) {
    if (!(thread && hold_back(thread, info, mask)) &&
        program_action_perform(number, info, interrupted))
      return;
  } else if (thread) {
    take_sample(thread, source, interrupted);
    if (thread->clocks.signal != sample_signal() && !thread->is_changing_mask)
      sampling_follow_signal(thread, mask);
  }
  mend_wait(interrupted, thread ? thread->clocks.signal : number, source == SOURCE_PROGRAM);
}
