/* usage: own_signals MS CASE. Uses signals as programs do, and must get its own and no others. */
#include "common.h"

#include <sys/time.h>

static volatile sig_atomic_t received[NSIG];

static void count(int number) {
  received[number]++;
}

static NOINLINE void work(double ms) {
  spin(ms);
}

static void reset_all(double ms) {
  for (int number = 1; number < NSIG; number++) {
    sighandler_t old = signal(number, SIG_DFL);
    CHECK(old == SIG_DFL || old == SIG_IGN || old == SIG_ERR);
  }
  work(ms);
}

static void reset_behind_libc(double ms) {
  unsigned long standard[4] = {0};
  for (int number = 1; number < NSIG; number++)
    syscall(SYS_rt_sigaction, number, standard, NULL, sizeof *standard);
  work(ms);
}

static void handle_all(double ms) {
  struct sigaction action = {.sa_handler = count}, old;
  for (int number = 1; number < NSIG; number++)
    sigaction(number, &action, NULL);
  for (int i = 0; i < 10; i++) {
    work(ms / 10);
    raise(SIGURG);
    kill(getpid(), SIGURG);
  }
  for (int number = 1; number < NSIG; number++)
    CHECK(received[number] == (number == SIGURG ? 20 : 0));
  action.sa_flags = SA_RESETHAND;
  CHECK(sigaction(SIGURG, &action, &old) == 0 && old.sa_handler == count);
  raise(SIGURG);
  raise(SIGURG);
  CHECK(received[SIGURG] == 21);
}

/* The timers are set to fire once, long before the work ends. */
static void use_itimers(double ms) {
  signal(SIGPROF, count);
  signal(SIGVTALRM, count);
  struct itimerval once = {.it_value.tv_usec = 1000};
  CHECK(setitimer(ITIMER_PROF, &once, NULL) == 0 && setitimer(ITIMER_VIRTUAL, &once, NULL) == 0);
  do
    work(ms);
  while (!received[SIGPROF] || !received[SIGVTALRM]);
  CHECK(received[SIGPROF] == 1 && received[SIGVTALRM] == 1);
}

static void wait_in(const sigset_t *set, double ms) {
  sigset_t now;
  struct timespec at_once = {0};
  CHECK(sigprocmask(SIG_BLOCK, set, NULL) == 0);
  work(ms);
  CHECK(sigprocmask(SIG_BLOCK, NULL, &now) == 0 && sigismember(&now, SIGURG));
  CHECK(sigtimedwait(set, NULL, &at_once) == -1);
  kill(getpid(), SIGURG);
  work(10);
  CHECK(sigtimedwait(set, NULL, &at_once) == SIGURG);
  CHECK(sigtimedwait(set, NULL, &at_once) == -1);
  CHECK(sigprocmask(SIG_UNBLOCK, set, NULL) == 0);
}

static void wait_for_any(double ms) {
  sigset_t all;
  sigfillset(&all);
  wait_in(&all, ms);
}

static void wait_for_urgent(double ms) {
  sigset_t urgent;
  sigemptyset(&urgent);
  sigaddset(&urgent, SIGURG);
  wait_in(&urgent, 20);
  work(ms);
}

int main(int argc, char **argv) {
#define CASE(name)                                                                                 \
  if (argc > 2 && strcmp(argv[2], #name) == 0 && puts(#name))                                      \
  name(duration_ms(argc, argv))
  CASE(reset_all);
  CASE(reset_behind_libc);
  CASE(handle_all);
  CASE(use_itimers);
  CASE(wait_for_any);
  CASE(wait_for_urgent);
}
