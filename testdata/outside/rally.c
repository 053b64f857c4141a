/* usage: rally [hold]. Two threads, each on a CPU of its own if there are two, wake each other in
 * turn, and both live to the end. With `hold`, it first waits for its input to end. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

enum { ROUNDS = 20000 };

static sem_t turns[2];

static void take_cpu(long nth) {
  cpu_set_t allowed, chosen;
  sched_getaffinity(0, sizeof allowed, &allowed);
  CPU_ZERO(&chosen);
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET(cpu, &allowed) && nth-- == 0)
      CPU_SET(cpu, &chosen);
  sched_setaffinity(0, sizeof chosen, &chosen);
}

static void *play(void *turn) {
  long side = (sem_t *)turn - turns;
  take_cpu(side);
  for (int round = 0; round < ROUNDS; round++) {
    sem_wait(&turns[side]);
    sem_post(&turns[!side]);
  }
  return NULL;
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1) {
    dprintf(STDOUT_FILENO, "holding %d\n", getpid());
    getchar();
  }
  sem_init(&turns[0], 0, 1);
  sem_init(&turns[1], 0, 0);
  pthread_t other;
  pthread_create(&other, NULL, play, &turns[1]);
  play(&turns[0]);
  return pthread_join(other, NULL);
}
