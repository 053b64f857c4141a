/* Up to the kernel's tick rate, a timer on the thread's CPU clock is enough. Above it, a perf
 * task-clock event samples user time, and the timer, on every tick, samples time in the kernel.
 * Neither raises its signal inside a system call, so none is ever interrupted. */
#include "clocks.h"

#include "state.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* The calling thread's tick-based clocks, as the kernel numbers them. */
enum { CLOCK_USER_AND_SYSTEM = -4, CLOCK_USER = -3 };
enum { NS_PER_SECOND = 1000000000, EVERY_TICK_NS = 1000, MOST_MISSED_TICKS = 8, FAMILY_BITS = 6 };

/* Time that ended threads ran after their last sample, less what running ones were advanced. */
static _Atomic int64_t family_debts[1 << FAMILY_BITS];
static atomic_bool perf_refused;
static const char timer_mark;

int64_t clock_ns(clockid_t clock) {
  struct timespec time = {0};
  SYS(clock_gettime, clock, &time);
  return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static int64_t count_switches(void) {
  struct rusage usage = {0};
  SYS(getrusage, RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

bool clocks_need_perf(void) {
  return settings.period_ns < settings.tick_ns;
}

static _Atomic int64_t *family_debt(const Clocks *clocks) {
  return &family_debts[mix(clocks->family) >> (64 - FAMILY_BITS)];
}

/* The mapping holds the event, so the program may close any descriptor that it likes. */
static void *open_task_clock(int64_t period_ns) {
  struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                  .size = PERF_ATTR_SIZE_VER0,
                                  .config = PERF_COUNT_SW_TASK_CLOCK,
                                  .sample_period = period_ns,
                                  .exclude_kernel = 1,
                                  .exclude_hv = 1};
  long fd = SYS(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd < 0)
    return NULL;
  struct f_owner_ex owner = {F_OWNER_TID, (pid_t)SYS(gettid)};
  long page = -1;
  if (SYS(fcntl, fd, F_SETOWN_EX, &owner) == 0 && SYS(fcntl, fd, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
      SYS(fcntl, fd, F_SETFL, O_ASYNC) == 0)
    page = SYS(mmap, NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
  SYS(close, fd);
  return page < 0 ? NULL : (void *)page;
}

/* The period is 3 to 4% short, so that samples drift through a loop that is in step with the asked
 * one. With less, the delays of a busy CPU cancel the drift. */
static void start_perf(Clocks *clocks, bool first_in_process) {
  int64_t period = settings.period_ns;
  clocks->perf_period_ns = period - period * 3 / 100 - random_number() % (period / 100);
  clocks->perf_page = open_task_clock(clocks->perf_period_ns);
  if (!clocks->perf_page && first_in_process)
    perf_refused = true;
}

/* A thread that is shorter than a period must still have its chance of a sample. It goes on where
 * its family left off, or else starts at a random point of the period. */
static int64_t take_head_start(const Clocks *clocks) {
  int64_t period = settings.period_ns;
  int64_t debt = *family_debt(clocks);
  int64_t taken = debt >= period ? debt - debt % period
                  : debt > 0     ? debt
                                 : (int64_t)(random_number() % period);
  *family_debt(clocks) -= taken;
  return taken;
}

static void arm_timer(const Clocks *clocks, int64_t first_ns, int64_t interval_ns) {
  struct itimerspec times = {{interval_ns / NS_PER_SECOND, interval_ns % NS_PER_SECOND},
                             {first_ns / NS_PER_SECOND, first_ns % NS_PER_SECOND}};
  SYS(timer_settime, clocks->timer, 0, &times, NULL);
}

long clocks_start(Clocks *clocks, bool first_in_process) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                           .sigev_signo = SAMPLE_SIGNAL,
                           .sigev_value.sival_ptr = (void *)&timer_mark};
  event._sigev_un._tid = (pid_t)SYS(gettid);
  *clocks = (Clocks){.family = clocks->family};
  long result = SYS(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &clocks->timer);
  if (result < 0)
    return result;
  if (clocks_need_perf() && !perf_refused)
    start_perf(clocks, first_in_process);
  clocks->cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  clocks->user_ns = clock_ns(CLOCK_USER);
  clocks->system_ns = clock_ns(CLOCK_USER_AND_SYSTEM) - clocks->user_ns;
  clocks->switches = count_switches();
  if (clocks->perf_page)
    clocks->inherited_ns = atomic_exchange(family_debt(clocks), 0);
  else if (!first_in_process)
    clocks->owed_ns = take_head_start(clocks);
  atomic_signal_fence(memory_order_seq_cst);
  clocks->running = true;
  int64_t period = settings.period_ns;
  if (clocks->perf_page)
    arm_timer(clocks, EVERY_TICK_NS, EVERY_TICK_NS);
  else
    arm_timer(clocks, clocks->owed_ns < period ? period - clocks->owed_ns : 1, period);
  return 0;
}

/* More than this between two ticks means that the signal was blocked. */
static int64_t longest_gap(const Clocks *clocks) {
  return (clocks->perf_page ? 0 : settings.period_ns) + 3 * settings.tick_ns;
}

static int64_t longest_lag(void) {
  return MOST_MISSED_TICKS * (int64_t)settings.tick_ns;
}

void clocks_stop(Clocks *clocks, bool paused) {
  if (!clocks->running)
    return;
  clocks->running = false;
  atomic_signal_fence(memory_order_seq_cst);
  SYS(timer_delete, clocks->timer);
  if (clocks->perf_page)
    SYS(munmap, clocks->perf_page, 1);
  int64_t ran = clock_ns(CLOCK_THREAD_CPUTIME_ID) - clocks->cpu_ns;
  int64_t left = clocks->owed_ns + clocks->inherited_ns;
  if (clocks->perf_page && clocks->owed_ns > longest_gap(clocks))
    left = clocks->inherited_ns;
  if (ran <= longest_gap(clocks))
    left += ran - clocks->perf_paid_ns;
  if (!paused)
    *family_debt(clocks) += left;
}

void clocks_forget_after_fork(Clocks *clocks) {
  for (size_t i = 0; i < 1 << FAMILY_BITS; i++)
    family_debts[i] = 0;
  if (clocks)
    clocks->running = false;
}

Source clocks_source(const siginfo_t *info) {
  if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_mark)
    return SOURCE_TICK;
  return info->si_code == POLL_IN ? SOURCE_PERF : SOURCE_PROGRAM;
}

static int64_t weigh_periods(Clocks *clocks, int64_t ran) {
  int64_t owed = clocks->owed_ns + ran;
  clocks->owed_ns = owed % (int64_t)settings.period_ns;
  return owed - clocks->owed_ns;
}

/* What the task-clock samples left of the CPU time was spent in the kernel. Up to `most` is owed.
 */
static void owe_kernel_time(Clocks *clocks, int64_t ran, int64_t most) {
  int64_t in_kernel = ran - clocks->perf_paid_ns;
  clocks->perf_paid_ns = in_kernel < 0 ? -in_kernel : 0;
  clocks->perf_checked_ns = 0;
  in_kernel = in_kernel < most ? in_kernel : most;
  clocks->owed_ns += in_kernel > 0 ? in_kernel : 0;
}

/* Ticks that land in the kernel say where its time went, without bias, and their weights are
 * steered gently towards the true amount. */
static int64_t weigh_kernel(Clocks *clocks, int64_t ticked) {
  int64_t weight = 0;
  if (ticked > 0)
    weight = ticked + (clocks->owed_ns - ticked) / 4;
  if (weight > clocks->owed_ns)
    weight = clocks->owed_ns;
  clocks->owed_ns -= weight;
  if (clocks->owed_ns > 2 * longest_lag())
    clocks->owed_ns = 2 * longest_lag();
  if (clocks->inherited_ns > 0) {
    weight += clocks->inherited_ns;
    clocks->inherited_ns = 0;
  }
  return weight;
}

static uint64_t hash_registers(const mcontext_t *context) {
  uintptr_t registers[REGISTER_COUNT];
  uint64_t hash = arch_registers(context, registers);
  for (int i = 0; i < REGISTER_COUNT; i++)
    hash = mix(hash) + registers[i];
  return hash;
}

/* Delivering our signals is kernel time too, which their own samples already cover. A tick that
 * lands there finds the program just where the last task-clock signal did. */
static bool ticked_in_delivery(const Clocks *clocks, const mcontext_t *context) {
  return !arch_just_called_kernel(context) && hash_registers(context) == clocks->last_registers;
}

/* On a shared CPU, a thread can be switched out before every tick, for any length of time. Each
 * tick that it missed so took a switch; other gaps are a virtual machine's stalls. */
static int64_t time_between_ticks(Clocks *clocks, int64_t unticked) {
  int64_t switches = count_switches();
  int64_t most = (switches - clocks->switches) * (int64_t)settings.tick_ns;
  clocks->switches = switches;
  return unticked < most ? unticked : most;
}

/* A tick says nothing of a long stretch between ticks, so most of that stays unsampled. */
static int64_t weigh_tick(Clocks *clocks, const mcontext_t *context) {
  int64_t cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID), user = clock_ns(CLOCK_USER);
  int64_t system = clock_ns(CLOCK_USER_AND_SYSTEM) - user;
  int64_t ran = cpu - clocks->cpu_ns;
  int64_t user_ticks = user - clocks->user_ns, system_ticks = system - clocks->system_ns;
  int64_t missed = time_between_ticks(clocks, ran - user_ticks - system_ticks);
  /* A long system call delays the signal too, but then the line is the right one. */
  bool was_blocked = ran > longest_gap(clocks) && user_ticks > longest_gap(clocks);
  clocks->cpu_ns = cpu;
  clocks->user_ns = user;
  clocks->system_ns = system;
  if (!clocks->perf_page) {
    int64_t excess = missed - (int64_t)settings.period_ns - longest_lag();
    int64_t weight = weigh_periods(clocks, excess > 0 ? ran - excess : ran);
    return was_blocked ? 0 : weight;
  }
  if (was_blocked) {
    clocks->perf_paid_ns = clocks->perf_checked_ns = 0;
    return 0;
  }
  int64_t room = system_ticks + longest_lag() - clocks->owed_ns;
  owe_kernel_time(clocks, ran, missed > longest_gap(clocks) ? room : ran);
  bool in_kernel = system_ticks > 0 && !ticked_in_delivery(clocks, context);
  return weigh_kernel(clocks, in_kernel ? system_ticks : 0);
}

/* So much kernel time would have met a tick by now. It went to interrupts, which no tick can see
 * and which strike all lines alike, so each task-clock sample takes a little of it. */
static int64_t take_unclaimed(Clocks *clocks) {
  int64_t unclaimed = clocks->owed_ns - longest_lag(), most = clocks->perf_period_ns / 8;
  int64_t taken = unclaimed < 0 ? 0 : unclaimed < most ? unclaimed : most;
  clocks->owed_ns -= taken;
  return taken;
}

/* The task clock also counts time that a hypervisor stole. The CPU clock is read seldom, because
 * reading it lets the scheduler switch threads between ticks. */
static bool perf_ran_ahead(Clocks *clocks) {
  if (clocks->perf_paid_ns <= clocks->perf_checked_ns + 2 * (int64_t)settings.tick_ns)
    return false;
  int64_t ran = clock_ns(CLOCK_THREAD_CPUTIME_ID) - clocks->cpu_ns;
  if (clocks->perf_paid_ns > ran)
    return true;
  clocks->perf_checked_ns = ran;
  return false;
}

static int64_t weigh_perf(Clocks *clocks, const mcontext_t *context) {
  if (!clocks->perf_page)
    return 0;
  clocks->last_registers = hash_registers(context);
  if (perf_ran_ahead(clocks))
    return 0;
  clocks->perf_paid_ns += clocks->perf_period_ns;
  return clocks->perf_period_ns + take_unclaimed(clocks);
}

int64_t clocks_weigh(Clocks *clocks, Source source, const mcontext_t *context) {
  if (source == SOURCE_PERF)
    return weigh_perf(clocks, context);
  int64_t weight = weigh_tick(clocks, context);
  if (weight > 0)
    clocks->last_paid_at_ns = clocks->cpu_ns;
  return weight;
}

/* On a busy machine a thread can run between ticks for a while. Longer than that, its last sample
 * no longer says where it was. */
int64_t clocks_weigh_overdue(Clocks *clocks) {
  int64_t cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID), ran = cpu - clocks->cpu_ns;
  if (cpu - clocks->last_paid_at_ns > (int64_t)settings.period_ns + longest_lag() ||
      clock_ns(CLOCK_USER) - clocks->user_ns > longest_gap(clocks))
    return 0;
  clocks->cpu_ns = cpu;
  if (!clocks->perf_page)
    return weigh_periods(clocks, ran);
  owe_kernel_time(clocks, ran, ran);
  int64_t weight = clocks->owed_ns;
  clocks->owed_ns = 0;
  return weight;
}
