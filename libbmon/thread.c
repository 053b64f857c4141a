#include "thread.h"

#include "altstack.h"
#include "runtime.h"
#include "signals.h"
#include "sigsafe/handler.h"
#include "sigsafe/process.h"
#include "sigsafe/warn.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Only touched pages cost memory. The program's SA_ONSTACK handlers may run on this stack too. */
enum { GUARD_SIZE = 64 << 10, ALTSTACK_SIZE = 256 << 10 };

/* Stack bounds only spare the walk its probes, so they may be too narrow but never too wide. */
enum { STACK_MARGIN = 16 << 10, LARGEST_MAIN_STACK = 64 << 20 };

/* What a new thread is to run. Waits at the top of the alternate stack, which is not in use yet. */
typedef struct {
  void *routine, *argument;
  size_t stack_size;
} Launch;

static pthread_key_t ending_key;

/* One mapping holds a guard, the alternate stack and the Thread, so no thread needs malloc. */
static size_t block_size(void) {
  return GUARD_SIZE + ALTSTACK_SIZE + sizeof(Thread) + settings.depth * sizeof(uint64_t);
}

static Thread *create_thread(void) {
  long block = SYS(mmap, NULL, block_size(), PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (block < 0) {
    WARN(ABOUT_RECORDING, "cannot sample a thread: ", describe(block));
    return NULL;
  }
  SYS(mprotect, block, GUARD_SIZE, PROT_NONE);
  Thread *thread = (Thread *)(block + GUARD_SIZE + ALTSTACK_SIZE);
  thread->own_altstack = (stack_t){.ss_sp = (char *)block + GUARD_SIZE, .ss_size = ALTSTACK_SIZE};
  return thread;
}

static void destroy_thread(Thread *thread) {
  SYS(munmap, (char *)thread - ALTSTACK_SIZE - GUARD_SIZE, block_size());
}

static bool start_clocks(Thread *thread, bool first_in_process) {
  long result = clocks_start(&thread->clocks, first_in_process);
  if (result < 0) {
    WARN(ABOUT_RECORDING, "cannot create a timer: ", describe(result), " (see ulimit -i); ",
         first_in_process ? "the program runs unprofiled" : "some threads are not sampled");
    return false;
  }
  if (thread->clocks.perf_page)
    process.clock = BMON_CLOCK_PERF;
  else if (clocks_need_perf())
    process.flags |= BMON_PROCESS_PERF_REFUSED;
  return true;
}

void threads_start_clocks(void) {
  if (process.sampling && !current_thread->clocks.running)
    start_clocks(current_thread, false);
}

void threads_stop_clocks(void) {
  clocks_stop(&current_thread->clocks, process_is_paused());
}

static void end_thread(void *unused) {
  Thread *thread = current_thread;
  if (!process_is_ours())
    return;
  int saved_errno = errno;
  if (process_enter()) {
    settle_thread(thread);
    process_leave();
  }
  threads_stop_clocks();
  process.threads--;
  current_thread = NULL;
  if (altstack_end(thread))
    destroy_thread(thread);
  errno = saved_errno;
}

static void adopt(Thread *thread) {
  pthread_setspecific(ending_key, thread);
  altstack_begin(thread);
  current_thread = thread;
  signals_begin_thread(thread);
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

bool threads_begin_first(void) {
  static bool has_key;
  has_key = has_key || pthread_key_create(&ending_key, end_thread) == 0;
  process.threads = 1;
  if (!current_thread) {
    Thread *thread = has_key ? create_thread() : NULL;
    if (!thread)
      return false;
    find_main_stack(thread);
    adopt(thread);
  }
  return current_thread->blocking == BLOCKED_REALLY || start_clocks(current_thread, true);
}

void threads_forget_after_fork(void) {
  Thread *thread = current_thread;
  clocks_forget_after_fork(thread ? &thread->clocks : NULL);
  if (thread) {
    thread->record = NULL;
    thread->last_count = NULL;
    thread->postponed_ns = 0;
    thread->next_refresh_ns = 0;
  }
}

static Launch *launch_of(Thread *thread) {
  return (Launch *)((char *)thread - sizeof(Launch));
}

/* glibc keeps a thread's descriptor at the top of its stack. */
__attribute__((noinline)) static void begin_thread(Thread *thread, Launch launch) {
  if (launch.stack_size > STACK_MARGIN) {
    thread->stack_high = (uintptr_t)pthread_self();
    thread->stack_low = thread->stack_high - (launch.stack_size - STACK_MARGIN);
  }
  thread->clocks.family = (uintptr_t)launch.routine;
  int saved_errno = errno;
  process.threads++;
  adopt(thread);
  if (thread->blocking != BLOCKED_REALLY)
    threads_start_clocks();
  errno = saved_errno;
}

/* Both end in a tail call, which leaves no frame of ours in the thread's stacks. */
static void *run_pthread(void *thread) {
  Launch launch = *launch_of(thread);
  begin_thread(thread, launch);
  return ((void *(*)(void *))launch.routine)(launch.argument);
}

static int run_c11_thread(void *thread) {
  Launch launch = *launch_of(thread);
  begin_thread(thread, launch);
  return ((thrd_start_t)launch.routine)(launch.argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes) {
  size_t size = 0;
  pthread_attr_t defaults;
  if (attributes)
    pthread_attr_getstacksize(attributes, &size);
  else if (pthread_attr_init(&defaults) == 0) {
    pthread_attr_getstacksize(&defaults, &size);
    pthread_attr_destroy(&defaults);
  }
  return size;
}

static Thread *prepare(void *routine, void *argument, const pthread_attr_t *attributes) {
  Thread *thread = runtime_start() ? create_thread() : NULL;
  if (thread) {
    *launch_of(thread) = (Launch){routine, argument, stack_size_of(attributes)};
    if (current_thread && current_thread->blocking == BLOCKED_SEEMINGLY)
      thread->blocking = BLOCKED_SEEMINGLY;
  }
  return thread;
}

EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument) {
  Thread *thread = prepare(routine, argument, attributes);
  if (!thread)
    return next_libc()->pthread_create(id, attributes, routine, argument);
  int error = next_libc()->pthread_create(id, attributes, run_pthread, thread);
  if (error)
    destroy_thread(thread);
  return error;
}

INTERPOSED int thrd_create(thrd_t *id, thrd_start_t routine, void *argument) {
  Thread *thread = prepare(routine, argument, NULL);
  if (!thread)
    return next_libc()->thrd_create(id, routine, argument);
  int result = next_libc()->thrd_create(id, run_c11_thread, thread);
  if (result != thrd_success)
    destroy_thread(thread);
  return result;
}
