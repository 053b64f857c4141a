#include "sampling.h"

#include "process.h"
#include "program_actions.h"
#include "sample_signal.h"
#include "warn.h"

enum {
  FAMILY_BITS = 6,
  MOST_INHERITED_PERIODS = 32,
  BRIEF_LIFE_NS = 250000, /* a task clock would add too much to the cost of such a thread */
  TASK_CLOCK_UP_TO_NS = 1000000,
  DELIVERY_NS = 60000, /* from a task clock's expiry to our handler, at most */
};

/* The threads that have one start routine. */
typedef struct {
  _Atomic int64_t owed_ns; /* by those that have ended; the next one inherits it */
  _Atomic int64_t life_ns; /* their recent CPU time, on average; 0 until one has ended */
} Family;

static Family families[1 << FAMILY_BITS];

static Family *family_of(const Thread *thread) {
  return &families[mix((uintptr_t)thread->routine) >> (64 - FAMILY_BITS)];
}

static void note_loss(const char *cause, int64_t lost_ns) {
  if (lost_ns > 0 && !process_is_paused())
    process_note_loss(cause, NULL, lost_ns);
}

static void note_gap(const Thread *thread, Charge charge) {
  if (charge.gap == GAP_BLOCKED)
    note_loss(sample_signal_was_taken(thread->clocks.signal) ? LOSS_SIGNAL_TAKEN
                                                             : LOSS_SIGNAL_BLOCKED,
              charge.lost_ns);
  else
    note_loss(charge.gap == GAP_THROTTLED ? LOSS_THROTTLED : LOSS_BETWEEN_TICKS, charge.lost_ns);
}

/* At 1000 Hz it is wanted even where the tick is as fast, since it alone cannot fall in step with a
 * loop. A real-time signal is unsafe for it: its signals would queue without end while they are
 * blocked, and one that is pending at exec kills. A timer's do neither. */
static bool wants_task_clock(const Thread *thread) {
  return (settings.period_ns < settings.tick_ns || settings.period_ns <= TASK_CLOCK_UP_TO_NS) &&
         !is_real_time(thread->clocks.signal) && !(process.flags & BMON_PROCESS_PERF_REFUSED);
}

static void run_task_clock(Thread *thread, int64_t period_ns, TaskClockStage stage) {
  long result = clocks_start_task_clock(&thread->clocks, period_ns);
  thread->task_clock_stage = result < 0 ? TASK_CLOCK_OFF : stage;
  if (result < 0) {
    account_use_task_clock(&thread->account, 0, 0);
    if (process.clock != BMON_CLOCK_PERF && result != -EMFILE && result != -ENFILE)
      process.flags |= BMON_PROCESS_PERF_REFUSED;
    return;
  }
  process.clock = BMON_CLOCK_PERF;
  if (stage == TASK_CLOCK_LEADING) {
    thread->lead_ns = period_ns;
    thread->lead_ends_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + period_ns;
  }
}

/* The period is 3 to 4% short, so that samples drift through a loop that is in step with the asked
 * one. With less, the delays of a busy CPU cancel the drift.
 *
 * The first signal must come at a random point of a period, or all threads would be sampled at the
 * same ages. An event has only one period, so a leading event stands in until then. */
static void start_task_clock(Thread *thread) {
  uint64_t random = random_number(), asked = settings.period_ns;
  int64_t period = (int64_t)(asked - asked * 3 / 100 - (random >> 32) % (asked / 100));
  int64_t lead = account_use_task_clock(&thread->account, period, (uint32_t)random);
  run_task_clock(thread, lead, TASK_CLOCK_LEADING);
}

static void warn_of_timer(long failure) {
  WARN(ABOUT_RECORDING, "cannot create a timer: ", describe(failure),
       failure == -EAGAIN ? " (see ulimit -i)" : "", "; threads without one are not sampled");
}

static void start_clocks(Thread *thread, Reading since) {
  Family *family = family_of(thread);
  thread->account = account_open((int64_t)settings.period_ns, (int64_t)settings.tick_ns, since, 0,
                                 settings.period_ns > settings.tick_ns ? random_number() : 0);
  long result = clocks_start_timer(&thread->clocks, &thread->account);
  if (result < 0) {
    thread->stop_cause = result == -EAGAIN ? LOSS_TIMER_LIMIT : LOSS_TIMER_REFUSED;
    process_note_rest(thread->stop_cause, NULL);
    warn_of_timer(result);
    return;
  }
  thread->account.inherited_ns = atomic_exchange(&family->owed_ns, 0);
  thread->task_clock_stage = wants_task_clock(thread) ? TASK_CLOCK_AT_FIRST_TICK : TASK_CLOCK_OFF;
  int64_t life = family->life_ns;
  if (thread->task_clock_stage != TASK_CLOCK_OFF && (life == 0 || life > BRIEF_LIFE_NS))
    start_task_clock(thread);
  thread->is_sampled = true;
}

/* So much is more than chance: no tick finds these threads. */
static void bequeath(Family *family, const Account *account) {
  int64_t left = account->owed_ns + account->inherited_ns;
  int64_t excess = atomic_fetch_add(&family->owed_ns, left) + left -
                   MOST_INHERITED_PERIODS * account->timer_period_ns;
  if (excess > 0) {
    family->owed_ns -= excess;
    note_loss(LOSS_BETWEEN_TICKS, excess);
  }
}

/* Settles all time up to now, and leaves that reading in the account. */
static void stop_clocks(Thread *thread) {
  bool was_sampled = thread->is_sampled;
  thread->is_sampled = false;
  atomic_signal_fence(memory_order_seq_cst);
  if (was_sampled)
    clocks_stop(&thread->clocks);
  Reading now = clocks_read(0);
  if (was_sampled) {
    note_gap(thread, account_close(&thread->account, now));
    if (process_is_paused())
      thread->account.owed_ns = 0;
    bequeath(family_of(thread), &thread->account);
  } else
    note_loss(thread->stop_cause, now.cpu_ns - thread->account.last.cpu_ns);
  thread->account.last = now;
  thread->stop_cause = LOSS_SIGNAL_BLOCKED;
}

void sampling_begin(Thread *thread, Reading since, uint64_t mask) {
  thread->clocks.tid = (int)SYS(gettid);
  thread->clocks.task_clock = NULL;
  thread->is_sampled = false;
  thread->account.last = since;
  thread->stop_cause = LOSS_SIGNAL_BLOCKED;
  thread->is_suspended = mask & signal_bit(thread->clocks.signal);
  if (!thread->is_suspended)
    start_clocks(thread, since);
}

int64_t sampling_end(Thread *thread) {
  stop_clocks(thread);
  Family *family = family_of(thread);
  int64_t life = thread->account.last.cpu_ns, usual = family->life_ns;
  family->life_ns = usual ? usual + (life - usual) / 8 : life;
  return life;
}

void sampling_suspend(Thread *thread) {
  stop_clocks(thread);
  thread->is_suspended = true;
}

void sampling_resume(Thread *thread) {
  stop_clocks(thread);
  thread->is_suspended = false;
  if (process.sampling)
    start_clocks(thread, thread->account.last);
}

/* The program must not find a sample of ours pending. Each clock has sent one at most. */
static void discard_pending_samples(const Thread *thread) {
  uint64_t set = signal_bit(thread->clocks.signal);
  siginfo_t info;
  while (SYS(rt_sigtimedwait, &set, &info, &(struct timespec){0}, sizeof set) > 0)
    if (clocks_source(&thread->clocks, &info) == SOURCE_PROGRAM) {
      send_again(&info);
      return;
    }
}

void sampling_follow_signal(Thread *thread, uint64_t *mask) {
  sampling_suspend(thread);
  discard_pending_samples(thread);
  if (seems_blocked(thread, *mask))
    *mask |= signal_bit(thread->clocks.signal);
  thread->clocks.signal = sample_signal();
  *mask = admit_samples(thread, *mask);
  if (is_real_time(thread->clocks.signal))
    process.clock = BMON_CLOCK_TIMER;
  if (!(*mask & signal_bit(thread->clocks.signal)))
    sampling_resume(thread);
}

/* An expiry in the kernel sends no signal. The one that a leading event then sends at a later
 * expiry is no fair sample. */
static int64_t lateness_of_lead(const Thread *thread) {
  int64_t late = clock_ns(CLOCK_THREAD_CPUTIME_ID) - thread->lead_ends_ns;
  return late > DELIVERY_NS && late > thread->lead_ns - DELIVERY_NS ? late : 0;
}

Charge sampling_weigh(Thread *thread, Source source, Spot spot) {
  if (source == SOURCE_TICK) {
    Charge charge = account_tick(&thread->account, clocks_read(0), spot);
    note_gap(thread, charge);
    return charge;
  }
  if (thread->task_clock_stage == TASK_CLOCK_LEADING) {
    int64_t late = lateness_of_lead(thread), period = thread->account.task_period_ns;
    thread->lead_ns = late ? period - late % period : 0;
    if (late)
      return (Charge){0};
  }
  return account_task_sample(&thread->account, spot);
}

void sampling_adjust_clocks(Thread *thread, Source source) {
  if (thread->task_clock_stage == TASK_CLOCK_AT_FIRST_TICK)
    start_task_clock(thread);
  else if (thread->task_clock_stage != TASK_CLOCK_LEADING || source != SOURCE_TASK_CLOCK)
    return;
  else if (thread->lead_ns)
    run_task_clock(thread, thread->lead_ns, TASK_CLOCK_LEADING);
  else
    run_task_clock(thread, thread->account.task_period_ns, TASK_CLOCK_STEADY);
}

/* A thread's last period or so is its tail. More than that has passed between ticks. */
static void note_leftover(int64_t owed_ns) {
  int64_t tail = (int64_t)(settings.period_ns + settings.tick_ns);
  note_loss(LOSS_TAIL, owed_ns < tail ? owed_ns : tail);
  note_loss(LOSS_BETWEEN_TICKS, owed_ns - tail);
}

/* The thread may be running, so its account is only copied. */
int64_t sampling_explain_thread(const Thread *thread) {
  Account account = thread->account;
  Reading now = clocks_read(thread->clocks.tid);
  if (now.cpu_ns < account.last.cpu_ns)
    return account.last.cpu_ns;
  if (thread->is_sampled) {
    note_gap(thread, account_close(&account, now));
    note_leftover(account.owed_ns + account.inherited_ns);
  } else
    note_loss(thread->stop_cause, now.cpu_ns - account.last.cpu_ns);
  return now.cpu_ns;
}

void sampling_explain_ended(void) {
  for (size_t i = 0; i < 1 << FAMILY_BITS; i++)
    note_leftover(families[i].owed_ns);
}

void sampling_forget_after_fork(void) {
  memset(families, 0, sizeof families);
  process.clock = BMON_CLOCK_TIMER;
}
