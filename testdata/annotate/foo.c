/* Spends its time on three lines, and prints what each took by the CPU clock. */
#include "clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void heavy(void);
void never_called(void);

static char buffer[1 << 20];
static volatile long sink;

static void light(void) {
  /* clang-format off */
  for (long i = 0; i < 1000000; i++) sink += i; /* LIGHT */
  /* clang-format on */
}

static void in_library(void) {
  for (int i = 0; i < 100; i++)
    memset(buffer, i, sizeof buffer); /* LIBRARY */
}

static double repeat(void (*work)(void), double seconds) {
  double start = cpu_seconds();
  while (cpu_time_is_below(start + seconds))
    work(); /* CALL */
  return cpu_seconds() - start;
}

int main(int argc, char **argv) {
  double unit = argc > 1 ? strtod(argv[1], NULL) : 0.2;
  if (argc > 2)
    never_called(); /* NEVER */
  printf("%f ", repeat(light, unit));
  printf("%f ", repeat(heavy, 3 * unit));
  printf("%f\n", repeat(in_library, unit));
  return 0;
}
