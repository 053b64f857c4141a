/* usage: service IDLE_THREADS. Works, says "ready", and once its input ends works in an old thread,
 * a new thread, a library that it loads then, and a child. */
#include "spin.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t start;

static void *old_thread(void *unused) {
  pthread_barrier_wait(&start);
  SPIN(0.2) /* in the old thread */
  return unused;
}

static void *new_thread(void *unused) {
  prctl(PR_SET_NAME, "newcomer");
  SPIN(0.1) /* in the new thread */
  return unused;
}

static void *idle_thread(void *unused) {
  pause();
  return unused;
}

static pthread_t launch(void *(*routine)(void *)) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 17);
  pthread_t thread;
  if (pthread_create(&thread, &small, routine, NULL) != 0)
    abort();
  return thread;
}

int main(int argc, char **argv) {
  pthread_barrier_init(&start, NULL, 2);
  for (long idle = argc > 1 ? strtol(argv[1], NULL, 10) : 0; idle > 0; idle--)
    launch(idle_thread);
  pthread_t old = launch(old_thread);
  SPIN(0.1) /* before */
  printf("ready %d\n", getpid());
  fflush(stdout);
  while (getchar() != EOF)
    continue;
  pthread_barrier_wait(&start);
  pthread_join(old, NULL);
  pthread_join(launch(new_thread), NULL);
  ((void (*)(void))dlsym(dlopen("./library.so", RTLD_NOW), "work_in_library"))(); /* the call */
  if (fork() == 0)
    execl("./steps", "steps", "child", "0.1", (char *)NULL);
  wait(NULL);
  return 0;
}
