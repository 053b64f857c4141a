/* Starts brief threads or processes one after another, and prints the microseconds that each took.
 * Usage: brief threads|processes COUNT. With no arguments it is such a process. */
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double clock_us(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static void *do_nothing(void *unused) {
  return unused;
}

static bool run_thread(void) {
  pthread_t thread;
  return pthread_create(&thread, NULL, do_nothing, NULL) == 0 && pthread_join(thread, NULL) == 0;
}

static bool run_process(char *path) {
  pid_t pid;
  int status;
  return posix_spawn(&pid, path, NULL, NULL, (char *[]){path, NULL}, environ) == 0 &&
         waitpid(pid, &status, 0) == pid && status == 0;
}

int main(int argc, char **argv) {
  if (argc < 3)
    return EXIT_SUCCESS;
  bool wants_threads = strcmp(argv[1], "threads") == 0;
  long count = strtol(argv[2], NULL, 10);
  double start = clock_us();
  for (long i = 0; i < count; i++)
    if (!(wants_threads ? run_thread() : run_process(argv[0])))
      return EXIT_FAILURE;
  printf("%f\n", (clock_us() - start) / count);
  return EXIT_SUCCESS;
}
