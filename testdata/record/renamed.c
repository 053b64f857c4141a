/* A thread works, falls asleep for good, and only then is named by the one that made it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "spin.h"

#include <pthread.h>
#include <unistd.h>

static pthread_barrier_t worked;

static void *work_and_sleep(void *unused) {
  SPIN(0.1)
  pthread_barrier_wait(&worked);
  pause();
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_barrier_init(&worked, NULL, 2);
  pthread_create(&thread, NULL, work_and_sleep, NULL);
  pthread_barrier_wait(&worked);
  usleep(20000);
  pthread_setname_np(thread, "sleeper");
  return usleep(500000);
}
