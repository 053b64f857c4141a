#include "thread.h"

#include "altstack.h"
#include "calls.h"
#include "masks.h"
#include "sigsafe/process.h"
#include "sigsafe/sample_signal.h"
#include "sigsafe/sampling.h"
#include "thread_pool.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>

/* Stack bounds only spare the walk its probes, so they may be too narrow but never too wide. */
enum { STACK_MARGIN = 16 << 10, LARGEST_MAIN_STACK = 64 << 20 };

/* What libc and the kernel may take to end a thread, after we have let go of it. */
enum { THREAD_EXIT_NS = 100000 };

static pthread_key_t ending_key;
static bool has_ending_key;

/* The part of the process's CPU clock that is on no living thread's. It tells of unseen threads. */
static _Atomic int64_t bygone_ns, ended_count;
static atomic_bool lacked_memory;

static void end_thread(void *unused) {
  Thread *thread = current_thread;
  if (!process_is_ours())
    return;
  uint64_t mask = block_signals();
  bygone_ns += sampling_end(thread);
  ended_count++;
  if (process_enter()) {
    process_name_thread(thread);
    process_leave();
  }
  process.threads--;
  current_thread = NULL;
  call_table = NULL;
  thread->clocks.tid = 0;
  if (seems_blocked(thread, mask))
    mask |= signal_bit(thread->clocks.signal);
  if (altstack_end(thread))
    thread_pool_return(thread);
  restore_signals(mask);
}

static void adopt(Thread *thread, uint64_t *mask) {
  pthread_setspecific(ending_key, thread);
  altstack_begin(thread);
  current_thread = thread;
  *mask = masks_begin_thread(thread, *mask);
}

static void find_main_stack(Thread *thread) {
  struct rlimit limit;
  if (SYS(gettid) != process.pid || getrlimit(RLIMIT_STACK, &limit) != 0)
    return;
  uintptr_t top = getauxval(AT_RANDOM);
  uintptr_t size = limit.rlim_cur < LARGEST_MAIN_STACK ? limit.rlim_cur : LARGEST_MAIN_STACK;
  thread->stack_high = top & -(uintptr_t)sizeof top;
  thread->stack_low = top - size / 2;
}

Thread *thread_prepare(void *routine, void *argument, size_t stack_size) {
  Thread *thread = has_ending_key ? thread_pool_take() : NULL;
  if (!thread) {
    if (!atomic_exchange(&lacked_memory, true))
      process_note_rest(LOSS_ADDRESS_SPACE, NULL);
    return NULL;
  }
  const Thread *creator = current_thread;
  thread->routine = routine;
  thread->argument = argument;
  thread->stack_size = stack_size;
  thread->clocks.signal = creator ? creator->clocks.signal : sample_signal();
  thread->mask_omits_signal = !creator || creator->mask_omits_signal;
  return thread;
}

/* glibc keeps a thread's descriptor at the top of its stack. */
void thread_begin(Thread *thread) {
  if (thread->stack_size > STACK_MARGIN) {
    thread->stack_high = (uintptr_t)pthread_self();
    thread->stack_low = thread->stack_high - (thread->stack_size - STACK_MARGIN);
  }
  int saved_errno = errno;
  uint64_t mask = block_signals();
  process.threads++;
  adopt(thread, &mask);
  sampling_begin(thread, (Reading){0}, mask);
  restore_own_mask(thread, mask);
  errno = saved_errno;
}

void threads_begin_first(uint64_t *mask) {
  has_ending_key = has_ending_key || pthread_key_create(&ending_key, end_thread) == 0;
  process.threads = current_thread != NULL;
  if (current_thread)
    *mask = masks_begin_thread(current_thread, *mask);
  else {
    Thread *thread = thread_prepare(NULL, NULL, 0);
    if (!thread)
      return;
    process.threads = 1;
    find_main_stack(thread);
    adopt(thread, mask);
  }
  Reading now = clocks_read(0);
  bygone_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - now.cpu_ns;
  sampling_begin(current_thread, now, *mask);
}

void threads_forget_after_fork(void) {
  sampling_forget_after_fork();
  ended_count = 0;
  lacked_memory = false;
  for (Thread *thread = thread_pool_next(NULL); thread; thread = thread_pool_next(thread))
    if (thread != current_thread)
      thread_pool_return(thread);
  Thread *thread = current_thread;
  if (thread) {
    thread->is_sampled = thread->is_suspended = false;
    thread->record = NULL;
    thread->pace = NULL;
    thread->trail = (Trail){0};
    thread->postponed_ns = 0;
    thread->next_refresh_ns = 0;
  }
}

void threads_explain_rest(void) {
  int64_t unseen_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - bygone_ns;
  for (Thread *thread = thread_pool_next(NULL); thread; thread = thread_pool_next(thread))
    if (thread->clocks.tid)
      unseen_ns -= sampling_explain_thread(thread);
  sampling_explain_ended();
  if (current_thread)
    process_name_thread(current_thread);
  int64_t exits_ns = ended_count * THREAD_EXIT_NS;
  if (unseen_ns > 0 && exits_ns > 0)
    process_note_loss(LOSS_TAIL, NULL, unseen_ns < exits_ns ? unseen_ns : exits_ns);
  if (unseen_ns > exits_ns && !lacked_memory)
    process_note_loss(ended_count ? LOSS_ENDING_THREADS : LOSS_UNSEEN_THREADS, NULL,
                      unseen_ns - exits_ns);
}
