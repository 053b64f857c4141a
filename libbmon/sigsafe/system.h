/* Small services of the kernel, by bare system calls. */
#ifndef BMON_SIGSAFE_SYSTEM_H
#define BMON_SIGSAFE_SYSTEM_H

#include "arch.h"

#include <errno.h>
#include <sys/random.h>
#include <time.h>

enum { NS_PER_SECOND = 1000000000 };

/* 0 if the clock cannot be read. */
static inline int64_t clock_ns(clockid_t clock) {
  struct timespec time = {0};
  SYS(clock_gettime, clock, &time);
  return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline uint64_t mix(uint64_t value) {
  return value * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t random_number(void) {
  uint64_t number = 0;
  if (SYS(getrandom, &number, sizeof number, GRND_NONBLOCK) != sizeof number)
    number = mix(clock_ns(CLOCK_REALTIME)) ^ mix(SYS(gettid));
  return number;
}

/* The kernel's signal masks are one word, which is the first of a sigset_t. */
static inline uint64_t signal_bit(int number) {
  return UINT64_C(1) << (number - 1);
}

static inline bool is_real_time(int number) {
  return number >= __SIGRTMIN;
}

/* Nobody blocks SIGSTKFLT for its own sake, so it marks a mask that was filled wholesale. Such a
 * mask is no claim, and we leave our signal out of it. The mark stays in the kernel's mask, so it
 * follows siglongjmp, swapcontext and the return from a handler, none of which we see. */
static inline bool is_wholesale(uint64_t mask) {
  return mask & signal_bit(SIGSTKFLT);
}

/* The signals that the program ignores, which libbmon never blocks. The kernel would queue such a
 * one in place of dropping it, and another thread's wait would fail with EINTR. sample_signal.h
 * keeps this current. */
extern _Atomic uint64_t ignored_signals;

/* Blocks every other signal. Returns the mask to restore. */
static inline uint64_t block_signals(void) {
  uint64_t all = ~ignored_signals, mask = 0;
  SYS(rt_sigprocmask, SIG_BLOCK, &all, &mask, sizeof mask);
  return mask;
}

static inline void restore_signals(uint64_t mask) {
  SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

/* The kernel reads a new signal mask before it refuses the operation. */
static inline bool is_readable(const void *address) {
  uintptr_t word = (uintptr_t)address & -(uintptr_t)sizeof word;
  return word && SYS(rt_sigprocmask, -1, word, NULL, sizeof word) == -EINVAL;
}

/* What rt_sigaction takes. */
typedef struct {
  sighandler_t handler;
  unsigned long flags;
  void *restorer;
  uint64_t mask;
} KernelAction;

/* Returns the action that was in place. NULL only asks. */
static inline KernelAction swap_action(int number, const KernelAction *wanted) {
  KernelAction before = {0};
  SYS(rt_sigaction, number, wanted, &before, sizeof before.mask);
  return before;
}

static inline bool is_handler(sighandler_t handler) {
  return handler != SIG_DFL && handler != SIG_IGN;
}

#endif
