#include "runtime.h"

#include "identity.h"
#include "placement.h"
#include "program.h"
#include "settings.h"
#include "signals.h"
#include "sigsafe/handler.h"
#include "sigsafe/process.h"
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

static void begin_sampling(void) {
  if (!threads_begin_first()) {
    process.sampling = false;
    return;
  }
  uint64_t mask = block_signals(); /* a first sample must not find the file half made */
  process_announce();
  if (!process.sampling)
    threads_stop_clocks();
  restore_signals(mask);
}

/* A child would wait for ever on a lock that libunwind held for another thread. */
static void before_fork(void) {
  while (!try_lock())
    sched_yield();
  store_before_fork();
}

static void in_forked_child(void) {
  int saved_errno = errno;
  unlock();
  process_begin(true);
  threads_forget_after_fork();
  if (process.sampling)
    begin_sampling();
  errno = saved_errno;
}

static void start(void) {
  other_copy = find_other_copy();
  if (other_copy)
    return;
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
  process.flags = settings.start_paused ? BMON_PROCESS_PAUSED : 0;
  process_begin(false);
  if (first && !settings.collecting)
    process.flags |= BMON_PROCESS_FIRST;
  pthread_atfork(before_fork, unlock, in_forked_child);
  signals_start();
  process.sampling = true;
  begin_sampling();
}

/* A library's constructor may start a thread before ours has run. */
bool runtime_start(void) {
  static atomic_bool tried;
  if (!tried && !atomic_exchange(&tried, true)) {
    int saved_errno = errno;
    next_libc();
    start();
    errno = saved_errno;
  }
  return process.sampling && process_is_ours();
}

__attribute__((constructor(101))) static void construct(void) {
  runtime_start();
}

void runtime_set_paused(bool paused) {
  if (other_copy)
    other_copy(paused);
  else if (process_is_ours() && process_enter()) {
    process_set_paused(paused);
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
  if (current_thread)
    settle_thread(current_thread);
  process.flags |= BMON_PROCESS_EXITED | (signals_were_taken() ? BMON_PROCESS_SIGNAL_LOST : 0);
  process_refresh();
}

void runtime_note_exit(void) {
  if (process_is_ours() && process_enter()) {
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

static void finish(int status, void *unused) {
  if (!process_is_ours() || !atomic_exchange(&process.sampling, false))
    return;
  int saved_errno = errno;
  bool quiet = wait_for_writers();
  mark_exited();
  place_profile(quiet);
  errno = saved_errno;
}

/* A function registered now runs after the destructors of all libraries, so those are sampled. */
__attribute__((destructor(101))) static void destruct(void) {
  if (process.sampling && on_exit(finish, NULL) != 0)
    finish(0, NULL);
}
