/* Loads, rests and serves, and prints the moment in the middle of its rest. With an argument, it
 * then dies of that signal. A child serves, so the two phases are in two processes. */
#include "spin.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  SPIN(0.15) /* loading */
  usleep(100000);
  printf("%.6f\n", seconds_on(CLOCK_REALTIME));
  fflush(stdout);
  usleep(100000);
  if (fork() == 0) {
    SPIN(0.25) /* serving */
    return 0;
  }
  wait(NULL);
  return argc > 1 ? raise((int)strtol(argv[1], NULL, 10)) : 0;
}
