/* Calls one small function from several threads at once. Usage: calls THREADS CALLS_IN_EACH */
#include <pthread.h>
#include <stdlib.h>

enum { MOST_THREADS = 16 };

static long calls_in_each;

/* The empty assembly keeps the compiler from dropping or merging the calls. */
__attribute__((noinline)) static unsigned step(unsigned state) {
  __asm__ volatile("");
  return 3 * state + 1;
}

static void *call_often(void *result) {
  unsigned state = 0;
  for (long i = 0, count = calls_in_each; i < count; i++)
    state = step(state);
  *(unsigned *)result = state;
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t threads[MOST_THREADS];
  unsigned results[MOST_THREADS];
  long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
  if (count < 1 || count > MOST_THREADS)
    return EXIT_FAILURE;
  calls_in_each = strtol(argv[2], NULL, 10);
  for (long i = 0; i < count; i++)
    if (pthread_create(&threads[i], NULL, call_often, &results[i]) != 0)
      abort();
  for (long i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
  return EXIT_SUCCESS;
}
