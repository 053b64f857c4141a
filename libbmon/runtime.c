#include "runtime.h"

#include "bmon_losses.h"
#include "calls.h"
#include "errand.h"
#include "identity.h"
#include "mcount.h"
#include "placement.h"
#include "program.h"
#include "settings.h"
#include "signals.h"
#include "sigsafe/process.h"
#include "sigsafe/sample_signal.h"
#include "sigsafe/store.h"
#include "sigsafe/warn.h"
#include "thread.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#pragma GCC visibility push(default)
#include "bmon.h"
#pragma GCC visibility pop

enum { EXIT_PATIENCE_NS = 2000000000 };

static SetPaused *other_copy;

/* A linked copy samples under --heap only where the library for that is missing. */
__attribute__((weak)) void heap_start(void) {
  if (!is_preloaded && settings.collecting && secure_getenv(BMON_ENV_HEAP))
    WARN(ABOUT_HEAP, "--heap missed ", program_invocation_short_name,
         ", as nothing was preloaded into it; link it without -static, and pass LD_PRELOAD on to "
         "it");
}

__attribute__((weak)) void heap_finish(void) {}
__attribute__((weak)) void heap_forget_after_fork(void) {}

static void follow_pause(void) {
  calls_are_counted = settings.counts_calls && process.sampling && !process_is_paused();
}

/* All signals must be blocked, so that a first sample does not find the file half made. */
static void begin_sampling(uint64_t *mask) {
  process_announce();
  if (process.sampling)
    threads_begin_first(mask);
  follow_pause();
}

/* A sample that has waited for this is of our own start, and no line's. */
static void unblock_after_start(uint64_t mask) {
  const char *outer = errand_begin(current_thread, LOSS_LOADING);
  restore_own_mask(current_thread, mask);
  errand_end(current_thread, outer);
}

/* A child would wait for ever on a lock that libunwind held for another thread. */
static void before_fork(void) {
  while (!try_lock())
    sched_yield();
  store_before_fork();
}

static void in_forked_child(void) {
  int saved_errno = errno;
  uint64_t mask = block_signals();
  unlock();
  process_begin(true);
  threads_forget_after_fork();
  errands_forget_after_fork();
  heap_forget_after_fork();
  call_table = NULL;
  if (process.sampling)
    begin_sampling(&mask);
  restore_own_mask(current_thread, mask);
  errno = saved_errno;
}

static void start(void) {
  other_copy = find_other_copy();
  if (other_copy) {
    forward_calls();
    return;
  }
  warnings_start();
  bool first = identity_join_run();
  settings_read(first);
  if (find_rival()) {
    WARN(ABOUT_RECORDING, "cannot sample under ", find_rival(), "; build without it to profile");
    return;
  }
  stay_loaded();
  identity_describe();
  program_find_modules();
  mcount_prepare();
  process.flags = settings.start_paused ? BMON_PROCESS_PAUSED : 0;
  process_begin(false);
  if (first && !settings.collecting)
    process.flags |= BMON_PROCESS_FIRST;
  pthread_atfork(before_fork, unlock, in_forked_child);
  uint64_t mask = block_signals();
  signals_start(mask);
  process.sampling = true;
  begin_sampling(&mask);
  heap_start();
  unblock_after_start(mask);
}

static void start_once(void) {
  static atomic_bool tried;
  if (!tried && !atomic_exchange(&tried, true)) {
    int saved_errno = errno;
    next_libc();
    start();
    errno = saved_errno;
  }
}

/* A library's constructor may start a thread before ours has run. */
bool runtime_start(void) {
  start_once();
  return process.sampling && process_is_ours();
}

__attribute__((constructor(101))) static void construct(void) {
  start_once();
}

/* Every library calls this hook of gprof's before its constructors, which are so sampled too. One
 * that does not depend on libc may come before libc is ready, and has no environment yet. */
INTERPOSED void __gmon_start__(void);
void __gmon_start__(void) {
  if (environ)
    start_once();
}

void runtime_set_paused(bool paused) {
  if (other_copy)
    other_copy(paused);
  else if (process_is_ours() && process_enter()) {
    process_set_paused(paused);
    follow_pause();
    process_leave();
  }
}

void bmon_pause(void) {
  runtime_set_paused(true);
}

void bmon_resume(void) {
  runtime_set_paused(false);
}

static void mark_exited(void) {
  bool was_taken = sample_signal_was_taken(sample_signal());
  process.flags |= BMON_PROCESS_EXITED | (was_taken ? BMON_PROCESS_SIGNAL_LOST : 0);
  process_refresh();
}

void runtime_note_exit(void) {
  if (process_is_ours() && process_enter()) {
    threads_explain_rest();
    mark_exited();
    process_leave();
  }
}

static bool wait_for_writers(void) {
  int64_t deadline = clock_ns(CLOCK_MONOTONIC) + EXIT_PATIENCE_NS;
  while (process_has_writers())
    if (clock_ns(CLOCK_MONOTONIC) > deadline || sched_yield() != 0)
      return false;
  return true;
}

static void finish_profile(int status, void *unused) {
  if (!process_is_ours() || !process.sampling)
    return;
  errand_begin(current_thread, LOSS_OUTSIDE_LIFE);
  heap_finish();
  threads_explain_rest();
  if (!atomic_exchange(&process.sampling, false))
    return;
  int saved_errno = errno;
  bool quiet = wait_for_writers();
  mark_exited();
  place_profile(quiet);
  errno = saved_errno;
}

/* A function registered now runs after the destructors of all libraries, so those are sampled. */
__attribute__((destructor(101))) static void destruct(void) {
  const char *outer = errand_begin(current_thread, LOSS_OUTSIDE_LIFE);
  if (process.sampling && on_exit(finish_profile, NULL) != 0)
    finish_profile(0, NULL);
  errand_end(current_thread, outer);
}
