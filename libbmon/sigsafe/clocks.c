#include "clocks.h"

#include "system.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>

/* The kernel numbers a thread's clocks by its id and one of these. */
enum { KIND_TICKED = 4, KIND_USER_TICKED = 5, KIND_EXACT = 6 };
enum { EVERY_TICK_NS = 1000 };

static const char timer_mark;

static clockid_t clock_of(int tid, int kind) {
  return (clockid_t)(~(unsigned)tid << 3 | kind);
}

Reading clocks_read(int tid) {
  return (Reading){clock_ns(clock_of(tid, KIND_EXACT)), clock_ns(clock_of(tid, KIND_TICKED)),
                   clock_ns(clock_of(tid, KIND_USER_TICKED))};
}

static struct timespec timespec_of(int64_t ns) {
  return (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
}

/* The timer counts ticks. On the exact clock it would favour the first tick after a thread's start,
 * and after each stretch that no tick saw. */
long clocks_start_timer(Clocks *clocks, const Account *account) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                           .sigev_signo = clocks->signal,
                           .sigev_value.sival_ptr = (void *)&timer_mark};
  event._sigev_un._tid = clocks->tid;
  long result = SYS(timer_create, clock_of(0, KIND_TICKED), &event, &clocks->timer);
  if (result < 0)
    return result;
  int64_t period =
      account->timer_period_ns > account->tick_ns ? account->timer_period_ns : EVERY_TICK_NS;
  struct itimerspec times = {timespec_of(period),
                             timespec_of(account->last.ticked_ns + period - account->phase_ns)};
  result = SYS(timer_settime, clocks->timer, TIMER_ABSTIME, &times, NULL);
  if (result < 0)
    SYS(timer_delete, clocks->timer);
  return result;
}

static void stop_task_clock(Clocks *clocks) {
  if (clocks->task_clock)
    SYS(munmap, clocks->task_clock, 1);
  clocks->task_clock = NULL;
}

static long route_signals(long fd, const Clocks *clocks) {
  struct f_owner_ex owner = {F_OWNER_TID, clocks->tid};
  long result = SYS(fcntl, fd, F_SETOWN_EX, &owner);
  result = result < 0 ? result : SYS(fcntl, fd, F_SETSIG, clocks->signal);
  return result < 0 ? result : SYS(fcntl, fd, F_SETFL, O_ASYNC);
}

/* The mapping holds the event, so the program may close any descriptor that it likes. The event
 * starts last, or the kernel time of setting it up would swallow an early first signal. */
long clocks_start_task_clock(Clocks *clocks, int64_t period_ns) {
  stop_task_clock(clocks);
  struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                  .size = PERF_ATTR_SIZE_VER0,
                                  .config = PERF_COUNT_SW_TASK_CLOCK,
                                  .sample_period = period_ns,
                                  .disabled = 1,
                                  .exclude_kernel = 1,
                                  .exclude_hv = 1};
  long fd = SYS(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd < 0)
    return fd;
  long result = route_signals(fd, clocks);
  result = result < 0 ? result : SYS(mmap, NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
  if (result >= 0) {
    clocks->task_clock = (void *)result;
    result = SYS(ioctl, fd, PERF_EVENT_IOC_ENABLE, 0);
  }
  SYS(close, fd);
  if (result < 0)
    stop_task_clock(clocks);
  return result;
}

void clocks_stop(Clocks *clocks) {
  SYS(timer_delete, clocks->timer);
  stop_task_clock(clocks);
}

Source clocks_source(const Clocks *clocks, const siginfo_t *info) {
  if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_mark)
    return SOURCE_TICK;
  return info->si_code == POLL_IN && clocks && info->si_signo == clocks->signal ? SOURCE_TASK_CLOCK
                                                                                : SOURCE_PROGRAM;
}
