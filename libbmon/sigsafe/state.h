/* What the signal handler shares with the rest of libbmon. Everything in this folder is
 * signal-safe: it takes no lock that it would wait for, calls no malloc and leaves errno alone. */
#ifndef BMON_SIGSAFE_STATE_H
#define BMON_SIGSAFE_STATE_H

#include "../bmon_format.h"
#include "clocks.h"
#include "modules.h"
#include "rule.h"
#include "system.h"
#include "trail.h"

#include <limits.h>
#include <stdatomic.h>

/* Fixed when the program starts. */
typedef struct {
  uint64_t period_ns;
  uint64_t tick_ns; /* the kernel's */
  uint32_t depth;
  bool start_paused;
  bool counts_calls;
  bool measures_pace;
  bool collecting;       /* for `bprof --record` */
  bool directory_chosen; /* else the profile follows the program to where it exits */
  char directory[PATH_MAX];
} Settings;

typedef enum {
  TASK_CLOCK_OFF,
  TASK_CLOCK_AT_FIRST_TICK, /* put off, as the thread may be too brief to be worth one */
  TASK_CLOCK_LEADING,       /* running for the random time before its first sample */
  TASK_CLOCK_STEADY,
} TaskClockStage;

typedef struct {
  void *routine, *argument; /* as given to pthread_create */
  size_t stack_size;
  uintptr_t stack_low, stack_high;

  Clocks clocks;
  Account account;
  TaskClockStage task_clock_stage;
  int64_t lead_ns, lead_ends_ns; /* the leading task clock's period, and its end in CPU time */
  bool is_sampled;               /* its clocks run */
  bool is_suspended;             /* they wait for the program to unblock the signal */
  const char *stop_cause;        /* the loss to note for the time while they do not run */

  bool mask_omits_signal; /* the program's wholesale mask left our signal out */
  bool is_changing_mask;  /* libbmon is, so a signal that arrives was not held back */
  bool in_handler;
  /* While libbmon works outside its handler: the loss to note for that time. Else NULL. The stack
   * walker is then in use, so no sample is taken. */
  const char *errand;

  uint64_t postponed_ns;   /* of samples that would have had to wait */
  BmonThread *record;      /* NULL until the first sample */
  BmonPace *pace;          /* NULL until the first probe */
  int64_t next_refresh_ns; /* on its CPU clock */
  unsigned samples;
  Trail trail; /* holds references into the store, so it is dropped with `record` */
  stack_t program_altstack;

  /* The rest stays when the memory passes to another thread. */
  stack_t own_altstack;
  bool is_frugal;          /* address space is limited */
  struct CallTable *calls; /* see calls.h */
  struct Memos *memos;     /* see heap/memo.h */
  RecentModules recent_modules;
  RecentRules recent_rules;
  TrailFrame frames[]; /* of the trail; there is room for the deepest stack */
} Thread;

extern Settings settings;

/* NULL in a thread that is not sampled. */
extern __thread Thread *current_thread __attribute__((tls_model("initial-exec")));

/* One lock covers the rare work: asking libunwind, adding a module, creating the file. A handler
 * that cannot have it postpones its sample. */
bool try_lock(void);
void unlock(void);

/* Restores a mask that libbmon itself had filled. A sample that waited for this is still fair. */
static inline void restore_own_mask(Thread *thread, uint64_t mask) {
  if (thread)
    thread->is_changing_mask = true;
  restore_signals(mask);
  if (thread)
    thread->is_changing_mask = false;
}

#endif
