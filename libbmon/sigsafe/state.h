/* What the signal handler shares with the rest of libbmon. Everything in this folder is
 * signal-safe: it takes no lock that it would wait for, calls no malloc and leaves errno alone. */
#ifndef BMON_SIGSAFE_STATE_H
#define BMON_SIGSAFE_STATE_H

#include "../bmon_format.h"
#include "arch.h"
#include "clocks.h"
#include "rule.h"

#include <limits.h>
#include <stdatomic.h>

/* Ignored by default, so it kills nothing after an exec or when a program resets its handlers. */
enum { SAMPLE_SIGNAL = SIGURG };

/* Fixed when the program starts. */
typedef struct {
  uint64_t period_ns;
  uint64_t tick_ns; /* the kernel's */
  uint32_t depth;
  bool start_paused;
  bool collecting;       /* for `bprof --record` */
  bool directory_chosen; /* else the profile follows the program to where it exits */
  char directory[PATH_MAX];
} Settings;

/* How the program has blocked SAMPLE_SIGNAL in a thread. */
typedef enum {
  BLOCKED_NOT,
  BLOCKED_SEEMINGLY, /* with all other signals: it reads as blocked, but samples arrive */
  BLOCKED_REALLY,
} Blocking;

typedef struct {
  Clocks clocks;
  uint64_t postponed_ns;   /* of samples that would have had to wait */
  BmonThread *record;      /* NULL until the first sample */
  BmonCount *last_count;   /* of the latest tick that had weight, or NULL if that was lost */
  int64_t next_refresh_ns; /* on its CPU clock */
  unsigned samples;
  Blocking blocking;
  bool in_handler;
  uintptr_t stack_low, stack_high;
  stack_t own_altstack, program_altstack;
  RecentRules recent_rules;
  uint64_t places[]; /* room for one stack */
} Thread;

extern Settings settings;

/* NULL in a thread that is not sampled. */
extern __thread Thread *current_thread __attribute__((tls_model("initial-exec")));

/* One lock covers the rare work: asking libunwind, adding a module, creating the file. A handler
 * that cannot have it postpones its sample. */
bool try_lock(void);
void unlock(void);

/* Blocks every signal. Returns the mask to restore. */
static inline uint64_t block_signals(void) {
  uint64_t all = ~UINT64_C(0), mask = 0;
  SYS(rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
  return mask;
}

static inline void restore_signals(uint64_t mask) {
  SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

static inline uint64_t mix(uint64_t value) {
  return value * UINT64_C(0x9e3779b97f4a7c15);
}

uint64_t random_number(void);

#endif
