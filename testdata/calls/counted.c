/* Makes known numbers of calls: the first argument times in each of four threads, from two lines.
 */
#include "common.h"

int in_library(int value);

enum { THREADS = 4 };
static long rounds;

NOINLINE long leaf(long value) {
  __asm__ volatile("" : "+r"(value));
  return value;
}

/* Each register that carries an argument must outlast the counting. */
NOINLINE double weigh(long a, long b, long c, long d, long e, long f, double g, double h, double i,
                      double j, double k, double l, double m, double n) {
  __asm__ volatile("");
  return (double)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f) + 7 * g + 8 * h + 9 * i + 10 * j +
         11 * k + 12 * l + 13 * m + 14 * n;
}

NOINLINE void *work(void *unused) {
  for (long i = 0; i < rounds; i++) {
    CHECK(leaf(i) == i); /* often */
    if (i % 4 == 0)
      CHECK(leaf(1) == 1); /* seldom */
  }
  for (int i = 0; i < 10; i++)
    CHECK(in_library(i) == i + 1); /* across */
  return unused;
}

NOINLINE void slow(void) {
  spin(50);
}

int main(int argc, char **argv) {
  rounds = strtol(argv[1], NULL, 10);
  long n = argc;
  double x = argc;
  CHECK(weigh(n, n + 1, n + 2, n + 3, n + 4, n + 5, x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6,
              x + 7) == 105 * x + 70 + 336);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  slow();
  slow();
  if (argc > 2 && strcmp(argv[2], "fork") == 0) {
    pid_t child = fork();
    if (child == 0)
      exit(work(NULL) != NULL);
    wait_for_success(child);
  }
  if (argc > 2 && strcmp(argv[2], "killed") == 0)
    raise(SIGKILL);
}
