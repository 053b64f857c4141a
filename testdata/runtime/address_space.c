/* Allows itself 64 MB of address space, and then wants half of that. */
#include "common.h"

#include <sys/resource.h>

int main(int argc, char **argv) {
  CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20}) == 0);
  void *volatile block = malloc(32 << 20);
  CHECK(block);
  spin(duration_ms(argc, argv));
  free(block);
  puts("done");
}
