/* Threads that block all signals in three ways. Each does MS of work. */
#include "common.h"

static double ms;
static sigset_t all;

static void *born_blocked(void *unused) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  CHECK(sigismember(&mask, SIGURG) && sigismember(&mask, SIGINT));
  spin(ms);
  return unused;
}

static void *blocks_later(void *unused) {
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  spin(ms);
  return unused;
}

static NOINLINE void innocent(void) {
  unsigned long none = 0;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none);
}

/* In many short stretches, and one long one. */
static void *blocks_behind_libc(void *unused) {
  for (int i = 0; i <= 20; i++) {
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof(unsigned long));
    spin(i < 20 ? ms / 40 : ms / 2);
    innocent();
  }
  return unused;
}

static void run(void *(*routine)(void *)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
  pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
  ms = duration_ms(argc, argv);
  sigfillset(&all);
  run(blocks_later);
  run(blocks_behind_libc);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  run(born_blocked);
}
