/* Allocates through each sequence of DEPTH calls of `zero` and `one`, whose frames are alike. A
 * block has as many bytes as its sequence spells in binary, behind a leading 1. Two threads do all
 * that, one after the other on the same stack; then the main thread, and then its forked child. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif

enum { DEPTH = 11, PATHS = 1 << DEPTH, GROUP = 32, ROUNDS = 5 };
static void *volatile block;

typedef void Step(size_t path, int left);
static Step zero, one, allocate;

static Step *next_step(size_t path, int left) {
  return left == 0 ? allocate : path >> (left - 1) & 1 ? one : zero;
}

FRAME static void zero(size_t path, int left) {
  next_step(path, left)(path, left - 1);
  __asm__ volatile("");
}

FRAME static void one(size_t path, int left) {
  next_step(path, left)(path, left - 1);
  __asm__ volatile("");
}

FRAME static void allocate(size_t path, int left) {
  (void)left;
  block = malloc(PATHS + path);
  free(block);
}

/* The paths take turns in groups. An odd factor shuffles them, and leaves none out. Each call
 * begins with the group that the one before has ended with. */
FRAME static void *take_all_paths(void *unused) {
  static size_t start;
  start += PATHS - GROUP;
  for (size_t first = start; first < start + PATHS; first += GROUP)
    for (size_t turn = 0; turn < (size_t)ROUNDS * GROUP; turn++) {
      size_t path = (first + turn % GROUP) * 725 % PATHS;
      next_step(path, DEPTH)(path, DEPTH - 1);
    }
  return unused;
}

int main(void) {
  for (volatile int i = 0; i < 2; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, take_all_paths, NULL);
    pthread_join(thread, NULL);
  }
  for (volatile int i = 0; i < 2 && (i == 0 || fork() == 0); i++)
    take_all_paths(NULL);
  wait(NULL);
}
