/* The floor for any sampler: libbmon's clocks at BPROF_HZ, with a handler that does nothing. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static void do_nothing(int number) {
  (void)number;
}

static void require(int succeeded, const char *what) {
  if (!succeeded) {
    perror(what);
    exit(EXIT_FAILURE);
  }
}

static void start_timer(long period_ns) {
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG};
  event._sigev_un._tid = gettid();
  struct itimerspec times = {{0, period_ns}, {0, period_ns}};
  require(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0, "timer_create");
  require(timer_settime(timer, 0, &times, NULL) == 0, "timer_settime");
}

static void start_task_clock(long period_ns) {
  struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                  .size = sizeof event,
                                  .config = PERF_COUNT_SW_TASK_CLOCK,
                                  .sample_period = period_ns,
                                  .exclude_kernel = 1};
  int fd = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
  require(fd >= 0, "perf_event_open");
  fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()});
  fcntl(fd, F_SETSIG, SIGURG);
  fcntl(fd, F_SETFL, O_ASYNC);
}

__attribute__((constructor)) static void start_clocks(void) {
  const char *hz = getenv("BPROF_HZ");
  long period_ns = 1000000000 / (hz ? strtol(hz, NULL, 10) : 100);
  struct timespec tick;
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  signal(SIGURG, do_nothing);
  start_timer(period_ns);
  if (period_ns < tick.tv_nsec)
    start_task_clock(period_ns * 965 / 1000); /* as libbmon shortens it, on average */
}
