/* usage: spin MS [DIRECTORY]. Spins, changes directory, and exits with status 3. */
#include "common.h"

static NOINLINE void work(double ms) {
  spin(ms); /* the hot call */
}

int main(int argc, char **argv) {
  work(duration_ms(argc, argv));
  CHECK(argc < 3 || chdir(argv[2]) == 0);
  puts("done");
  return 3;
}
