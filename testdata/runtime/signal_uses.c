/* usage: signal_uses MS CASE. Uses of signals that real servers and runtimes make. */
#include "common.h"

#include <poll.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/signalfd.h>
#include <sys/time.h>

static atomic_long received;
static atomic_bool done;
static sigjmp_buf recovery;

static NOINLINE void work(double ms) {
  spin(ms);
}

static void count(int number) {
  received += number > 0;
}

static void *work_until_done(void *unused) {
  while (!done)
    work(1);
  return unused;
}

/* As Go preempts: one signal at a time, and the next only once that has arrived. */
static void preempt(double ms) {
  pthread_t worker;
  signal(SIGURG, count);
  CHECK(pthread_create(&worker, NULL, work_until_done, NULL) == 0);
  clockid_t clock;
  CHECK(pthread_getcpuclockid(worker, &clock) == 0);
  for (long sent = 1; clock_ms(clock) < 2 * ms; sent++) {
    double limit = clock_ms(clock) + 1000;
    pthread_kill(worker, SIGURG);
    while (received < sent) {
      CHECK(clock_ms(clock) < limit);
      usleep(20);
    }
  }
  done = true;
  pthread_join(worker, NULL);
}

/* As PostgreSQL wakes its backends. */
static void read_from_descriptor(double ms) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGURG);
  CHECK(sigprocmask(SIG_BLOCK, &set, NULL) == 0);
  int descriptor = signalfd(-1, &set, SFD_NONBLOCK);
  struct signalfd_siginfo info;
  for (int i = 0; i < 10; i++) {
    work(ms / 10);
    CHECK(read(descriptor, &info, sizeof info) < 0 && errno == EAGAIN);
    kill(getpid(), SIGURG);
    CHECK(read(descriptor, &info, sizeof info) > 0 && info.ssi_code == SI_USER);
  }
}

/* As an error in a server unwinds from where all signals were blocked. */
static void jump_out_of_mask(double ms) {
  sigset_t all;
  sigfillset(&all);
  signal(SIGURG, count);
  if (sigsetjmp(recovery, 1) == 0) {
    sigprocmask(SIG_SETMASK, &all, NULL);
    siglongjmp(recovery, 1);
  }
  work(ms);
  raise(SIGURG);
  CHECK(received == 1);
}

/* A wait that the program's own handler interrupts must still fail. */
static void interrupt_waits(double ms) {
  CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = count}, NULL) == 0);
  CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 1500}, {0, 1500}}, NULL) == 0);
  for (int i = 0; i < 100; i++) {
    /* Longer than a tick: a busy machine resumes a thread just after one, and less may meet none.
     */
    if (i % 9 == 0)
      work(ms / 12);
    CHECK((i % 2 ? pause() : poll(NULL, 0, 60000)) < 0 && errno == EINTR);
  }
}

int main(int argc, char **argv) {
#define CASE(name)                                                                                 \
  if (argc > 2 && strcmp(argv[2], #name) == 0 && puts(#name))                                      \
  name(duration_ms(argc, argv))
  CASE(preempt);
  CASE(read_from_descriptor);
  CASE(jump_out_of_mask);
  CASE(interrupt_waits);
}
