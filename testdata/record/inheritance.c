/* Prints what a program inherits and could be harmed by. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

int main(void) {
  sigset_t mask;
  sigprocmask(SIG_BLOCK, NULL, &mask);
  for (int number = 1; number < 32; number++) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    if (action.sa_handler == SIG_IGN)
      printf("ignored %d\n", number);
    if (sigismember(&mask, number))
      printf("blocked %d\n", number);
  }
  for (int fd = 0; fd < 100; fd++)
    if (fcntl(fd, F_GETFD) >= 0)
      printf("open %d\n", fd);
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  printf("files %lu\ngroup %d\n", files.rlim_cur, getpgrp());
  return 0;
}
