/* Works alone, then on one CPU with three rivals, and sleeps; with PAUSES, once more while paused.
 * Each phase prints its name and how long it took. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "spin.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

void bmon_pause(void);
void bmon_resume(void);

enum { RIVAL_COUNT = 3 };

static atomic_int is_over;

static void *rival(void *unused) {
  while (!is_over)
    continue;
  return unused;
}

static void end_phase(const char *name) {
  static double before;
  double now = seconds_on(CLOCK_MONOTONIC);
  if (name)
    printf("%s %f 1\n", name, now - before);
  before = now;
}

int main(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);

  end_phase(NULL);
  SPIN(0.4) /* alone phase */
  end_phase("alone");
  pthread_t rivals[RIVAL_COUNT];
  for (int i = 0; i < RIVAL_COUNT; i++)
    pthread_create(&rivals[i], NULL, rival, NULL);
  SPIN(0.3) /* crowded phase */
  end_phase("crowded");
  is_over = 1;
  usleep(300000); /* asleep phase */
  end_phase("asleep");
#ifdef PAUSES
  bmon_pause();
  usleep(500000); /* paused phase */
  bmon_resume();
#endif
  return 0;
}
