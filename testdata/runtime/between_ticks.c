/* On a shared CPU, a thread that keeps reading its CPU clock is switched out before each tick. */
#include "common.h"

#include <sched.h>
#include <stdatomic.h>

static atomic_bool done;

static void *rival(void *unused) {
  while (!done) {
  }
  return unused;
}

static NOINLINE void between_ticks(double ms) {
  for (double end = thread_ms() + ms; thread_ms() < end;) {
  }
}

static NOINLINE void innocent(double ms) {
  spin(ms);
}

int main(int argc, char **argv) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
  pthread_t rivals[3];
  for (int i = 0; i < 3; i++)
    CHECK(pthread_create(&rivals[i], NULL, rival, NULL) == 0);
  between_ticks(duration_ms(argc, argv));
  done = true;
  for (int i = 0; i < 3; i++)
    pthread_join(rivals[i], NULL);
  innocent(100);
}
