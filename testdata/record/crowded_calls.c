/* Three threads share one CPU. Each keeps changing between its own work and the kernel's. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "spin.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum { THREAD_COUNT = 3 };

static void *take_turns(void *unused) {
  static __thread char buffer[1 << 20];
  int zeros = open("/dev/zero", O_RDONLY);
  while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.3) {
    for (volatile int i = 0; i < 100000; i++) { /* own work */
    }
    for (int i = 0; i < 1000; i++)
      getppid();
    for (int i = 0; i < 10; i++)
      (void)!read(zeros, buffer, sizeof buffer);
  }
  return unused;
}

int main(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  pthread_t threads[THREAD_COUNT];
  for (int i = 0; i < THREAD_COUNT; i++)
    pthread_create(&threads[i], NULL, take_turns, NULL);
  for (int i = 0; i < THREAD_COUNT; i++)
    pthread_join(threads[i], NULL);
  return 0;
}
