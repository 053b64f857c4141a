#include "handler.h"

#include "forward.h"
#include "process.h"
#include "store.h"
#include "tree.h"
#include "walk.h"

enum { STACK_NEEDED = 16 << 10, MOST_POSTPONED_NS = 100000000 };

/* From the start of syscall() or pthread_sigmask() to the system call in it, at most. */
enum { WRAPPER_SIZE = 192 };

LibcCode libc_code;

/* A signal that waited to be unblocked says nothing of this line, so its time stays unsampled. But
 * where libc sets the mask for its own ends, as in pthread_create, the time belongs to that call.
 */
static bool was_held_back(const mcontext_t *context) {
  if (!arch_just_unblocked(context))
    return false;
  uintptr_t registers[REGISTER_COUNT], pc = arch_registers(context, registers);
  return pc < libc_code.start || pc >= libc_code.end || pc - libc_code.syscall < WRAPPER_SIZE ||
         pc - libc_code.pthread_sigmask < WRAPPER_SIZE;
}

/* A program that bypasses libc can put us on an alternate stack that is too small. */
static bool has_stack_room(const ucontext_t *context) {
  uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
  return room >= STACK_NEEDED;
}

/* NULL asks to try again at the next sample. */
static BmonCount *find_count(Thread *thread, const mcontext_t *context) {
  if (!process_open())
    return NULL;
  size_t depth = 0;
  BmonCount *count = NULL;
  BmonRef thread_ref = process_thread(thread);
  WalkResult result = walk_stack(thread, context, &depth);
  if (thread_ref && result != WALK_BLOCKED)
    count = tree_count(thread->places, depth, thread_ref,
                       result == WALK_TRUNCATED ? BMON_COUNT_TRUNCATED : 0);
  return !count && store_is_full() ? process.overflow : count;
}

static BmonCount *take_sample(Thread *thread, const mcontext_t *context, uint64_t weight_ns) {
  BmonCount *count = find_count(thread, context);
  if (count) {
    process_count(count, weight_ns + thread->postponed_ns, 1);
    thread->postponed_ns = 0;
  } else if (thread->postponed_ns < MOST_POSTPONED_NS)
    thread->postponed_ns += weight_ns;
  return count;
}

void settle_thread(Thread *thread) {
  uint64_t mask = block_signals();
  if (thread->last_count && thread->clocks.running && !(mask & signal_bit(SAMPLE_SIGNAL)) &&
      !process_is_paused())
    process_count(thread->last_count, clocks_weigh_overdue(&thread->clocks), 0);
  restore_signals(mask);
  process_name_thread(thread);
}

void handle_signal(int number, siginfo_t *info, void *context) {
  ucontext_t *interrupted = context;
  Source source = clocks_source(info);
  if (source == SOURCE_PROGRAM) {
    forward_signal(number, info, interrupted);
    return;
  }
  Thread *thread = current_thread;
  if (!thread || !thread->clocks.running || !process_enter())
    return;
  thread->in_handler = true;
  int64_t weight_ns = clocks_weigh(&thread->clocks, source, &interrupted->uc_mcontext);
  BmonCount *count = NULL;
  if (weight_ns > 0 && !process_is_paused() && has_stack_room(interrupted) &&
      !was_held_back(&interrupted->uc_mcontext))
    count = take_sample(thread, &interrupted->uc_mcontext, weight_ns);
  if (source == SOURCE_TICK && weight_ns > 0)
    thread->last_count = count;
  if (source == SOURCE_TICK)
    process_tick(thread);
  thread->in_handler = false;
  process_leave();
}
