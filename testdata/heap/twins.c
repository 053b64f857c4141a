/* Stacks that look alike from their innermost frames, one after the other. Each way allocates its
 * own size, 100 times. With an argument, plug-ins first spin for 100 and 300 ms.
 * With -DLIBRARY=name it is a plug-in that calls back from that function. */
#include <alloca.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif
#define NO_TAIL_CALL __asm__ volatile("")

#ifdef LIBRARY
FRAME static void LIBRARY(void (*callback)(size_t), size_t size) {
  callback(size);
  NO_TAIL_CALL;
}

void enter(void (*callback)(size_t), size_t size) {
  LIBRARY(callback, size);
  NO_TAIL_CALL;
}
#else
enum { ROUNDS = 100, FLOOR = 4096 };
static void *volatile block;
static uintptr_t floor_address;

FRAME static void allocate(size_t size) {
  block = malloc(size);
  free(block);
}

FRAME static void shared(size_t size) {
  allocate(size);
  NO_TAIL_CALL;
}

/* These two differ in one return address alone. */
FRAME static void left(void) {
  shared(1);
  NO_TAIL_CALL;
}

FRAME static void right(void) {
  shared(10);
  NO_TAIL_CALL;
}

/* Calls on from the same depth, wherever it was called from. The return addresses of earlier calls
 * stay in the room between, so only its frame pointer tells the two ways apart. */
FRAME static void sink(size_t size) {
  char *room = alloca((uintptr_t)__builtin_frame_address(0) - floor_address);
  __asm__ volatile("" : : "r"(room));
  shared(size);
  NO_TAIL_CALL;
}

FRAME static void detour(size_t size) {
  char room[256];
  __asm__ volatile("" : : "r"(room));
  sink(size);
  NO_TAIL_CALL;
}

FRAME static void call(void (*function)(size_t), size_t size) {
  function(size);
  NO_TAIL_CALL;
}

/* The second plug-in takes the place of the first, to the byte. */
FRAME static void call_plugin(const char *path, void (*callback)(size_t), size_t size) {
  void *plugin = dlopen(path, RTLD_NOW);
  void (*enter)(void (*)(size_t), size_t) = dlsym(plugin, "enter");
  enter(callback, size);
  dlclose(plugin);
}

FRAME static void spin(size_t ms) {
  for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
    for (volatile int i = 0; i < 10000; i++) {
    }
}

FRAME static void relay(size_t ms) {
  spin(ms);
  NO_TAIL_CALL;
}

int main(int argc, char **argv) {
  for (volatile int i = 0; argc > 1 && i < 8; i++)
    call_plugin(i % 2 ? "./two.so" : "./one.so", relay, i % 2 ? 75 : 25);
  floor_address = (uintptr_t)__builtin_frame_address(0) - FLOOR;
  static void (*volatile const sides[])(void) = {left, right};
  static void (*volatile const ways[])(size_t) = {detour, sink};
  for (volatile int i = 0; i < 2 * ROUNDS; i++)
    sides[i % 2]();
  for (volatile int i = 0; i < 2 * ROUNDS; i++)
    call(ways[i % 2], i % 2 ? 1000 : 100);
  for (volatile int i = 0; i < 2 * ROUNDS; i++)
    call_plugin(i % 2 ? "./two.so" : "./one.so", shared, i % 2 ? 100000 : 10000);
}
#endif
