/* The clocks that interrupt one thread, and how much CPU time each interruption stands for. */
#ifndef BMON_SIGSAFE_CLOCKS_H
#define BMON_SIGSAFE_CLOCKS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef struct {
  bool running;
  int timer;
  void *perf_page;        /* keeps the task-clock event alive; NULL when the timer works alone */
  int64_t perf_period_ns; /* a little off the asked period, so as not to lock on to a loop */
  uintptr_t family;       /* threads of one family, by start routine, pass on unsampled time */
  int64_t cpu_ns, user_ns, system_ns; /* the thread's clocks at the last tick */
  int64_t switches;                   /* its context switches by then */
  int64_t owed_ns;                    /* has run, and is in no sample yet */
  int64_t perf_paid_ns;               /* by task-clock samples, and not yet set against cpu_ns */
  int64_t perf_checked_ns;            /* so much has really run since cpu_ns, as last read */
  int64_t inherited_ns;               /* from the family, for the next tick */
  int64_t last_paid_at_ns;            /* cpu_ns at the latest tick that had weight */
  uint64_t last_registers;            /* a hash, as of the last task-clock signal */
} Clocks;

typedef enum { SOURCE_PROGRAM, SOURCE_TICK, SOURCE_PERF } Source;

int64_t clock_ns(clockid_t clock);

/* Whether the asked rate is above the kernel's tick rate. */
bool clocks_need_perf(void);

/* These act on the calling thread, which must have the sampling signal blocked or no clocks
 * running. The first thread of a process starts a whole period from its first sample. */
long clocks_start(Clocks *clocks, bool first_in_process);
void clocks_stop(Clocks *clocks, bool paused);
void clocks_forget_after_fork(Clocks *clocks);

Source clocks_source(const siginfo_t *info);

/* For a thread that ends: the weight of a sample that was due, but that no tick came to take. */
int64_t clocks_weigh_overdue(Clocks *clocks);

/* The weight of the sample that this signal asks for; 0 asks for none. */
int64_t clocks_weigh(Clocks *clocks, Source source, const mcontext_t *context);

#endif
