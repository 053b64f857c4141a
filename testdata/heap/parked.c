/* Prints, stops for good a thread that allocates all the time, and exits. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t is_parked;
static void *volatile block;

static void park(int number) {
  (void)number;
  sem_post(&is_parked);
  for (;;)
    pause();
}

static void *allocate(void *unused) {
  for (;;) {
    block = malloc(16);
    free(block);
  }
  return unused;
}

int main(void) {
  puts("done");
  sem_init(&is_parked, 0, 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = park}, NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, allocate, NULL);
  usleep(20000);
  pthread_kill(thread, SIGUSR1);
  while (sem_wait(&is_parked) != 0)
    continue;
  alarm(20);
}
