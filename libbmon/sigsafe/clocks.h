/* The kernel's clocks that interrupt one thread: a timer that fires on the kernel's ticks, and a
 * perf task clock that fires between them, in user mode. Both run on CPU time, so neither wakes a
 * thread that waits. */
#ifndef BMON_SIGSAFE_CLOCKS_H
#define BMON_SIGSAFE_CLOCKS_H

#include "account.h"

#include <signal.h>

typedef struct {
  int tid, signal; /* where both send their signals */
  int timer;
  void *task_clock; /* a mapping that keeps the event alive, or NULL */
} Clocks;

typedef enum { SOURCE_PROGRAM, SOURCE_TICK, SOURCE_TASK_CLOCK } Source;

/* Of any thread of this process; 0 is the caller. All are 0 for a thread that has ended. */
Reading clocks_read(int tid);

/* These act on the calling thread, and return 0 or -errno. The timer first fires at the end of the
 * account's present period. A task clock replaces any earlier one. */
long clocks_start_timer(Clocks *clocks, const Account *account);
long clocks_start_task_clock(Clocks *clocks, int64_t period_ns);
void clocks_stop(Clocks *clocks);

/* Who sent a signal to the thread that has these clocks, which may be NULL. */
Source clocks_source(const Clocks *clocks, const siginfo_t *info);

#endif
