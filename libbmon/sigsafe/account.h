/* Decides how much of a thread's CPU time each sample stands for. This is arithmetic alone: it
 * makes no system call and reads no global, so tests can feed it any schedule.
 *
 * The invariant. After any call, for the account's thread,
 *
 *   the weights returned + the losses returned + owed_ns + inherited_ns
 *       = the CPU time from the first reading to the latest + what the thread inherited
 *
 * and a tick leaves owed_ns at most account_limit(). So sampled plus unsampled is the CPU time, and
 * no line is blamed for more than that limit of time which passed elsewhere. */
#ifndef BMON_SIGSAFE_ACCOUNT_H
#define BMON_SIGSAFE_ACCOUNT_H

#include <stdbool.h>
#include <stdint.h>

/* A thread's clocks. The first is exact. The others grow by a whole tick whenever the kernel's tick
 * finds the thread running: anywhere, and in user mode. */
typedef struct {
  int64_t cpu_ns, ticked_ns, user_ticked_ns;
} Reading;

/* What the registers say of the moment at which a signal was raised. */
typedef enum {
  SPOT_USER,      /* between two instructions */
  SPOT_KERNEL,    /* in a system call or a page fault */
  SPOT_EITHER,    /* in an instruction that may have faulted */
  SPOT_HELD_BACK, /* nothing: the signal has waited to be unblocked */
} Spot;

typedef enum { MODE_UNKNOWN, MODE_USER, MODE_KERNEL } Mode;

typedef enum { GAP_NONE, GAP_BLOCKED, GAP_BETWEEN_TICKS, GAP_THROTTLED } Gap;

/* What one signal adds to the profile. A weight of 0 asks for no sample. */
typedef struct {
  int64_t weight_ns;
  Mode mode;
  int64_t lost_ns;
  Gap gap; /* why that time is lost */
} Charge;

/* What the ticks and the task clock have seen lately. If they disagree, it is being throttled. */
typedef struct {
  int64_t user_ns, kernel_ns, task_samples;
} Comparison;

typedef struct {
  int64_t tick_ns;         /* the kernel's */
  int64_t timer_period_ns; /* a tick or more */
  int64_t task_period_ns;  /* 0 while the timer works alone */
  int64_t task_weight_ns;  /* the user time between two task-clock signals, throttling included */
  Reading last;
  int64_t age_ns;       /* the CPU time since the first reading */
  int64_t phase_ns;     /* how far the ticks have come through the timer's period */
  int64_t owed_ns;      /* has run, and is in no charge yet; negative if paid in advance */
  int64_t drift_ns;     /* the part of owed_ns, at the last tick, that is no mere rounding */
  int64_t inherited_ns; /* what earlier threads of the same routine left owing */
  bool was_held_back;   /* a task-clock signal was, since the last tick */
  Comparison recent;
} Account;

/* `random` picks the point of the timer's period at which the thread starts. */
Account account_open(int64_t period_ns, int64_t tick_ns, Reading now, int64_t inherited_ns,
                     uint64_t random);

/* From now on a task clock samples user time, or with 0, none does. Returns the CPU time after
 * which its first signal is due. */
int64_t account_use_task_clock(Account *account, int64_t period_ns, uint64_t random);

Charge account_tick(Account *account, Reading now, Spot spot);
Charge account_task_sample(Account *account, Spot spot);

/* The last charge, which has no weight. What is then still owed may go to another thread. */
Charge account_close(Account *account, Reading now);

int64_t account_limit(const Account *account);

#endif
