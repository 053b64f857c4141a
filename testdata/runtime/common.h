/* What the programs of this folder share. */
#ifndef COMMON_H
#define COMMON_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

#define CHECK(condition)                                                                           \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      printf("line %d: %s is false\n", __LINE__, #condition);                                      \
      exit(99);                                                                                    \
    }                                                                                              \
  } while (0)

static inline double clock_ms(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double thread_ms(void) {
  return clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

typedef struct {
  double cpu_ms, next_look_ms;
} Deadline;

/* Reading a CPU clock lets the scheduler switch threads between two ticks, so that is done seldom.
 */
static inline __attribute__((always_inline)) bool is_ahead(Deadline *deadline) {
  double now = clock_ms(CLOCK_MONOTONIC);
  if (now < deadline->next_look_ms)
    return true;
  double left = deadline->cpu_ms - thread_ms();
  deadline->next_look_ms = now + left;
  return left > 0;
}

/* Repeats a statement until the thread's CPU clock reads `ms`. */
#define UNTIL_CPU_MS(ms) for (Deadline deadline = {(ms), 0}; is_ahead(&deadline);)

/* Uses this much CPU time, nearly all of it in user mode. Returns the true amount. */
static inline __attribute__((always_inline)) double spin(double ms) {
  double start = thread_ms();
  UNTIL_CPU_MS(start + ms) {
    for (volatile int i = 0; i < 5000; i++) {
    }
  }
  return thread_ms() - start;
}

/* The first argument says how long to run. */
static inline double duration_ms(int argc, char **argv) {
  return argc > 1 ? strtod(argv[1], NULL) : 200;
}

static inline void wait_for_success(pid_t child) {
  int status = -1;
  CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

#endif
