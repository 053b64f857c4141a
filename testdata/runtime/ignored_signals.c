/* usage: ignored_signals MS. The first thread works while a child sends the process signals that
 * it ignores. Unprofiled, the kernel drops them, so they wake no other thread from a wait that it
 * cannot restart. Then it handles one of them, and that handler must never run inside libbmon's. */
#include "common.h"

#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/prctl.h>

static atomic_int broken_waits, handled, nested;

static void *keep_waiting(void *unused) {
  int poller = epoll_create1(0);
  for (;;)
    broken_waits += epoll_wait(poller, &(struct epoll_event){0}, 1, 1000) < 0;
  return unused;
}

static void keep_sending(pid_t parent, int gate) {
  CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && read(gate, &(char){0}, 1) == 1);
  while (kill(parent, SIGCHLD) == 0 && kill(parent, SIGHUP) == 0)
    usleep(20);
  _exit(0);
}

/* Only libbmon's handler runs on an alternate stack. */
static void handle(int number) {
  stack_t stack;
  syscall(SYS_sigaltstack, NULL, &stack);
  nested += (stack.ss_flags & SS_ONSTACK) != 0;
  handled++;
}

int main(int argc, char **argv) {
  int gate[2];
  pid_t self = getpid();
  CHECK(signal(SIGHUP, SIG_IGN) != SIG_ERR && pipe(gate) == 0);
  if (fork() == 0)
    keep_sending(self, gate[0]);
  CHECK(pthread_create(&(pthread_t){0}, NULL, keep_waiting, NULL) == 0);
  CHECK(write(gate[1], "x", 1) == 1);
  spin(duration_ms(argc, argv));
  CHECK(broken_waits == 0);

  CHECK(sigaction(SIGCHLD, &(struct sigaction){.sa_handler = handle}, NULL) == 0);
  spin(duration_ms(argc, argv));
  /* libbmon does not stand in front of this function, and must notice by itself. */
  CHECK(ssignal(SIGHUP, handle) != SIG_ERR && nested == 0);
  spin(duration_ms(argc, argv));
  nested = 0;
  spin(duration_ms(argc, argv));
  CHECK(handled > 0 && nested == 0);
  puts("done");
}
