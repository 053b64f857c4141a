/* A small program with callers, recursion and a library call, for the viewer to show. */
#include <stdlib.h>
#include <time.h>

static volatile double sink;

static void weigh(int rounds) {
  for (int i = 0; i < rounds; i++)
    sink += i * 0.5; /* hot */
}

static void parse(void) {
  sink += strtod("3.14159265358979e100", NULL); /* library */
  weigh(100);                                   /* from parse */
}

static void walk(int depth) {
  if (depth > 0)
    walk(depth - 1); /* recursion */
  else
    weigh(30000); /* from walk */
}

int main(void) {
  for (int round = 0; round % 100 || clock() < CLOCKS_PER_SEC / 3; round++) {
    for (int i = 0; i < 100; i++)
      parse(); /* parses */
    walk(3);   /* walks */
  }
  return 0;
}
