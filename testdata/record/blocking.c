/* Twelve threads block at once, each in another kind of call and with no retry. Each prints the
 * call's name, how long it took, and whether it returned as it should. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "spin.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALL_COUNT = 12, MILLISECONDS = 500 };

static const struct timespec duration = {0, MILLISECONDS * 1000000L};
static int data[2], sockets[2], poller, semaphores;
static pid_t child;
static sem_t semaphore;
static sigset_t never_sent;
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER, guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t start;

#define TIMED(name, succeeded)                                                                     \
  do {                                                                                             \
    double before = seconds_on(CLOCK_MONOTONIC);                                                   \
    int ok = (succeeded);                                                                          \
    printf("%s %f %d\n", name, seconds_on(CLOCK_MONOTONIC) - before, ok);                          \
  } while (0)

__attribute__((noinline)) static void block(long call) {
  char byte;
  struct timeval timeout = {0, MILLISECONDS * 1000L};
  struct epoll_event event;
  struct sembuf down = {0, -1, 0};
  switch (call) {
  case 0:
    TIMED("nanosleep", nanosleep(&duration, NULL) == 0);
    break;
  case 1:
    TIMED("poll", poll(NULL, 0, MILLISECONDS) == 0);
    break;
  case 2:
    TIMED("select", select(0, NULL, NULL, NULL, &timeout) == 0);
    break;
  case 3:
    TIMED("epoll_wait", epoll_wait(poller, &event, 1, MILLISECONDS) == 0);
    break;
  case 4:
    TIMED("read", read(data[0], &byte, 1) == 1);
    break;
  case 5:
    TIMED("recv", recv(sockets[0], &byte, 1, 0) < 0 && errno == EAGAIN);
    break;
  case 6:
    TIMED("sigtimedwait", sigtimedwait(&never_sent, NULL, &duration) < 0 && errno == EAGAIN);
    break;
  case 7:
    TIMED("semtimedop", semtimedop(semaphores, &down, 1, &duration) < 0 && errno == EAGAIN);
    break;
  case 8:
    TIMED("sem_wait", sem_wait(&semaphore) == 0);
    break;
  case 9:
    TIMED("mutex", pthread_mutex_lock(&held) == 0);
    break;
  case 10:
    TIMED("condition", pthread_cond_wait(&condition, &guard) == 0);
    break;
  default:
    TIMED("waitpid", waitpid(child, NULL, 0) == child);
  }
}

static void *run_thread(void *call) {
  if ((long)call == 10)
    pthread_mutex_lock(&guard);
  pthread_barrier_wait(&start);
  block((long)call);
  return call;
}

static void release_all(void) {
  usleep(MILLISECONDS * 1000);
  dprintf(data[1], "x");
  sem_post(&semaphore);
  pthread_mutex_unlock(&held);
  pthread_mutex_lock(&guard);
  pthread_cond_signal(&condition);
  pthread_mutex_unlock(&guard);
  kill(child, SIGKILL);
}

int main(void) {
  child = fork();
  if (child == 0)
    return (int)sleep(60);
  if (pipe(data) != 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0)
    return 1;
  struct timeval timeout = {0, MILLISECONDS * 1000L};
  setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
  poller = epoll_create1(0);
  semaphores = semget(IPC_PRIVATE, 1, 0600);
  sigaddset(&never_sent, SIGUSR1);
  sem_init(&semaphore, 0, 0);
  pthread_mutex_lock(&held);
  pthread_barrier_init(&start, NULL, CALL_COUNT + 1);

  pthread_t threads[CALL_COUNT];
  for (long call = 0; call < CALL_COUNT; call++)
    pthread_create(&threads[call], NULL, run_thread, (void *)call);
  pthread_barrier_wait(&start);
  release_all();
  for (int call = 0; call < CALL_COUNT; call++)
    pthread_join(threads[call], NULL);
  return semctl(semaphores, 0, IPC_RMID);
}
