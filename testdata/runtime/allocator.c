/* Two threads that allocate, for trying other allocators and the sanitizers. */
#include "common.h"

static double ms;

static NOINLINE void *churn(void *unused) {
  UNTIL_CPU_MS(thread_ms() + ms / 2) {
    for (size_t size = 1; size < 3000; size += 7) {
      char *volatile block = malloc(size);
      memset(block, 1, size);
      free(block);
    }
  }
  return unused;
}

int main(int argc, char **argv) {
  ms = duration_ms(argc, argv);
  pthread_t threads[2];
  for (int i = 0; i < 2; i++)
    CHECK(pthread_create(&threads[i], NULL, churn, NULL) == 0);
  for (int i = 0; i < 2; i++)
    pthread_join(threads[i], NULL);
  puts("done");
}
