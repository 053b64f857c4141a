/* Prints the least CPU time that forking took with 2 GB in use. */
#include "common.h"

#include <sys/mman.h>

int main(void) {
  size_t size = 2UL << 30;
  char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  madvise(memory, size, MADV_NOHUGEPAGE);
  for (size_t i = 0; i < size; i += 4096)
    memory[i] = 1;
  double least = 1e9;
  for (int i = 0; i < 3; i++) {
    double start = thread_ms();
    pid_t child = fork();
    if (child == 0)
      _exit(0);
    double took = thread_ms() - start;
    least = took < least ? took : least;
    wait_for_success(child);
  }
  printf("%f\n", least);
}
