/* Three unnamed workers share one CPU, while another thread only waits for a pipe. All start in one
 * wrapper, as the threads of many programs do. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "spin.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum { WORKERS = 3 };

typedef void Job(void);

static int ends[2];

static void crunch(void) {
  SPIN(0.2) /* the work */
}

static void listen_idly(void) {
  char byte;
  (void)!read(ends[0], &byte, 1); /* the idle wait */
}

static void *launch(void *job) {
  (*(Job **)job)();
  return NULL;
}

int main(void) {
  static Job *jobs[] = {crunch, crunch, crunch, listen_idly};
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  if (sched_setaffinity(0, sizeof one, &one) != 0 || pipe(ends) != 0)
    return 1;
  pthread_t threads[WORKERS + 1];
  for (int i = WORKERS; i >= 0; i--)
    pthread_create(&threads[i], NULL, launch, &jobs[i]);
  for (int i = 0; i < WORKERS; i++)
    pthread_join(threads[i], NULL);
  close(ends[1]);
  return pthread_join(threads[WORKERS], NULL);
}
