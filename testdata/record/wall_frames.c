/* Sleeps below frames that are hard to unwind without a frame pointer. Each way prints its name and
 * how long it took. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "spin.h"

#include <alloca.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static const struct timespec duration = {0, 150000000};
static volatile int sink, size = 4000;

APART static void nap(int really) {
  volatile unsigned char untouched[3000]; /* keeps the return addresses of earlier, deeper calls */
  untouched[0] = 0;
  if (really)
    nanosleep(&duration, NULL);
  sink = untouched[0];
}

APART static void decoy(int depth) {
  if (depth > 0)
    decoy(depth - 1);
  nap(0);
  sink++;
}

APART static void with_alloca(void) {
  volatile unsigned char *room = alloca(size);
  room[0] = 0;
  nanosleep(&duration, NULL);
  sink = room[0];
}

APART static void by_tail_call(void) {
  nap(1);
}

APART static void recurse(int depth) {
  if (depth > 0)
    recurse(depth - 1);
  else
    nap(1);
  sink++;
}

APART static void in_plugin(const char *path) {
  void *plugin = dlopen(path, RTLD_NOW);
  ((void (*)(void))dlsym(plugin, "plugin_wait"))();
  dlclose(plugin);
}

#define TIMED(name, call)                                                                          \
  do {                                                                                             \
    decoy(30);                                                                                     \
    double before = seconds_on(CLOCK_MONOTONIC);                                                   \
    call;                                                                                          \
    printf("%s %f 1\n", name, seconds_on(CLOCK_MONOTONIC) - before);                               \
  } while (0)

int main(void) {
  void (*volatile pointer)(int) = nap;
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = nap}, NULL);
  TIMED("stale", nap(1));
  TIMED("alloca", with_alloca());
  TIMED("tail", by_tail_call());
  TIMED("pointer", pointer(1));
  TIMED("deep", recurse(300));
  TIMED("handler", raise(SIGUSR1));
  TIMED("first", in_plugin("./first.so"));
  TIMED("second", in_plugin("./other.so"));
  return 0;
}
