/* usage: loops KIND. Each loop has one slow thing, on the line that is marked with its kind. All
 * else in it takes a cycle or so. */
#include "../record/spin.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LOOP __attribute__((noinline)) static uint64_t
#define KEEP(value) __asm__ volatile("" : "+r"(value))

enum { CELLS = 1 << 22, ROUNDS = 200000, PAGE = 4096, PAGES = 4096, FLOATS = 1024 };

static uint64_t *cells;
static _Atomic uint64_t counter;
static float left[FLOATS], right[FLOATS];
static char text[1 << 16];

LOOP load(uint64_t seed) {
  uint64_t mixed = 0, at = seed % CELLS;
  for (int i = 0; i < ROUNDS; i++) {
    at = cells[at]; /* is load */
    mixed ^= at;
    mixed *= 5;
  }
  return mixed;
}

LOOP divide(uint64_t seed) {
  uint64_t value = seed, divisor = seed % 7 + 3;
  for (int i = 0; i < ROUNDS; i++) {
    value |= UINT64_C(1) << 62;
    value /= divisor; /* is divide */
    value ^= i;
  }
  return value;
}

LOOP root(uint64_t seed) {
  double value = (double)seed;
  for (int i = 0; i < ROUNDS; i++) {
    value = __builtin_sqrt(value); /* is root */
    value += 2.5;
  }
  return (uint64_t)value;
}

LOOP atomic(uint64_t seed) {
  for (int i = 0; i < ROUNDS; i++) {
    counter += 3; /* is atomic */
    seed += i;
    KEEP(seed);
  }
  return seed;
}

LOOP touch(uint64_t seed) {
  static volatile char *pages;
  if (!pages)
    pages = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                 -1, 0);
  for (size_t i = 0; i < PAGES; i++) {
    seed = seed * 3 + 1;
    pages[i * PAGE] = (char)seed; /* is touch */
    seed ^= i;
  }
  madvise((void *)pages, (size_t)PAGES * PAGE, MADV_DONTNEED); /* gives them back */
  return seed;
}

LOOP repeat(uint64_t seed) {
  void *to = text;
  size_t size = sizeof text;
  seed += 3;
  __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory"); /* is repeat */
  return seed * 7;
}

LOOP library(uint64_t seed) {
  for (int i = 0; i < 200; i++)
    seed += strlen(text + seed % 8); /* is library */
  return seed;
}

LOOP system_call(uint64_t seed) {
  static int zeros;
  if (!zeros)
    zeros = open("/dev/zero", O_RDONLY);
  for (int i = 0; i < 20; i++)
    seed += read(zeros, cells, 1 << 20); /* is system_call */
  return seed;
}

LOOP scalar(uint64_t seed) {
  float value = (float)seed;
  for (int i = 0; i < ROUNDS; i++)
    value = value * 0.5F + 1; /* is scalar */
  return (uint64_t)value;
}

LOOP packed(uint64_t seed) {
  for (int round = 0; round < 200; round++) {
    for (int i = 0; i < FLOATS; i++)
      left[i] = left[i] * right[i] + 1; /* is packed */
    __asm__ volatile("" : : "r"(left), "r"(right) : "memory");
  }
  return seed;
}

int main(int argc, char **argv) {
#define KIND(name)                                                                                 \
  { #name, name }
  static const struct {
    const char *name;
    uint64_t (*run)(uint64_t);
  } KINDS[] = {KIND(load),   KIND(divide),  KIND(root),        KIND(atomic), KIND(touch),
               KIND(repeat), KIND(library), KIND(system_call), KIND(scalar), KIND(packed)};
  cells = calloc(CELLS, sizeof *cells);
  for (uint64_t i = 0; strcmp(argv[1], "load") == 0 && i < CELLS; i++)
    cells[i] = (i * 1103515245 + 12345) % CELLS;
  memset(text, 'x', sizeof text - 1);
  uint64_t seed = argc;
  double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.6;
  for (size_t i = 0; i < sizeof KINDS / sizeof *KINDS; i++)
    while (strcmp(argv[1], KINDS[i].name) == 0 && seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
      for (int batch = 0; batch < 8; batch++)
        seed = KINDS[i].run(seed);
  return 0;
}
