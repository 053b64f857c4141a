/* Prints each SIGINT and SIGTERM as it comes, and ends at SIGUSR1. */
#include "spin.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  (void)argv;
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGINT);
  sigaddset(&set, SIGTERM);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, NULL);
  if (argc > 1)
    setpgid(0, 0);
  setvbuf(stdout, NULL, _IOLBF, 0);
  SPIN(0.05)
  puts("ready");
  for (int number; sigwait(&set, &number) == 0 && number != SIGUSR1;)
    printf("%d\n", number);
  return 0;
}
