/* dispatcher threads|forks ROUNDS [hold]: on one CPU, works for a fraction of a millisecond, starts
 * a job as brief, and waits for it. Writes to truth.txt the seconds of its own work, and of all
 * that it and the jobs took. With `hold`, it first starts a busy child, and waits for its input to
 * end. */
#include "spin.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds_so_far(void) {
  struct rusage children;
  getrusage(RUSAGE_CHILDREN, &children);
  return seconds_on(CLOCK_PROCESS_CPUTIME_ID) +
         (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
         (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e6;
}

static double work(double seconds) {
  double start = seconds_on(CLOCK_THREAD_CPUTIME_ID), spent;
  while ((spent = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) < seconds)
    for (volatile int i = 0; i < 50000; i++) {
    }
  return spent;
}

static void *job(void *unused) {
  work(0.0001);
  return unused;
}

static void run_job(int is_thread) {
  pthread_t thread;
  if (is_thread) {
    pthread_create(&thread, NULL, job, NULL);
    pthread_join(thread, NULL);
  } else if (fork() == 0) {
    job(NULL);
    _exit(0);
  }
  wait(NULL);
}

static void hold(void) {
  if (fork() == 0) {
    work(0.5);
    _exit(0);
  }
  dprintf(STDOUT_FILENO, "holding %d\n", getpid());
  getchar();
  wait(NULL);
  usleep(200000);
}

int main(int argc, char **argv) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(sched_getcpu(), &cpus);
  sched_setaffinity(0, sizeof cpus, &cpus);
  if (argc > 3)
    hold();
  double own = 0, before = seconds_so_far();
  for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
    own += work(0.0002); /* own work */
    run_job(strcmp(argv[1], "threads") == 0);
  }
  if (argc > 3)
    usleep(200000); /* its account of the jobs goes with it, and must be read once more */
  FILE *truth = fopen("truth.txt", "w");
  return !truth || fprintf(truth, "%f %f\n", own, seconds_so_far() - before) < 0;
}
