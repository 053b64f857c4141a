/* usage: calls CASE. Calls that the optimizer hides, splits or merges. */
#include "burn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

volatile long sink;
int exported(int turn);

APART int bottom(int turn) {
  burn(0.1);
  return turn;
}

#ifdef LIBRARY
int exported(int turn) {
  return bottom(turn + 5); /* leaves the library's door */
}
#else
APART int middle(int turn) {
  return bottom(turn + 1); /* second jump */
}

APART int top(int turn) {
  if (turn > 100)
    return puts("never");
  return middle(turn * 2); /* first jump */
}

APART int by_left(int turn) {
  return bottom(turn + 2);
}

APART int by_right(int turn) {
  return bottom(turn + 3);
}

APART int fork_in_road(int turn) {
  return turn > 100 ? by_left(turn) : by_right(turn);
}

APART size_t measure(const char *text) {
  return strlen(text); /* jumps abroad */
}

/* gcc inlines the first test into callers, and makes a function of the rest. */
void split(int depth) {
  if (__builtin_expect(depth == 0, 1))
    return;
  for (int i = 0; i < 30000000; i++) {
    sink += i;
    if (sink == -1)
      printf("%d\n", i);
    if (sink == -2)
      printf("%d %d\n", i, depth);
    if (sink == -3)
      printf("%d %d %d\n", depth, i, depth);
    if (sink == -4)
      abort();
  }
  if (depth > 1)
    split(depth - 1);
  sink++;
}

void never_called(void) {
  for (long i = 0; i < 300000000; i++)
    sink = sink + i;
}

__attribute__((noinline)) void twin(void) {
  for (long i = 0; i < 300000000; i++) /* the twin's loop */
    sink = sink + i;
}

int main(int argc, char **argv) {
  static char text[1 << 17];
  static void (*volatile pointers[])(void) = {never_called, twin};
#define CASE(name) if (strcmp(argv[1], name) == 0)
  CASE("chain") sink = top(argc);
  CASE("fork") sink = fork_in_road(argc);
  CASE("library") sink = exported(argc);
  CASE("split") split(argc - 1);
  CASE("recursion") split(argc);
  CASE("twin") twin();
  CASE("pointer") pointers[1]();
  CASE("abroad") memset(text, 'x', sizeof text - 1);
  for (int i = 0; i < 150000; i++)
    CASE("abroad") sink = (long)measure(text + sink % 2);
  return 0;
}
#endif
