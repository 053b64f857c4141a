/* Alternates between system calls and arithmetic. Prints the true share of the system calls. */
#include "common.h"

#include <fcntl.h>

static NOINLINE double in_kernel(int fd, double ms) {
  static char buffer[1 << 16];
  double start = thread_ms();
  UNTIL_CPU_MS(start + ms) {
    CHECK(read(fd, buffer, sizeof buffer) > 0); /* the calling line */
  }
  return thread_ms() - start;
}

static NOINLINE double in_user(double ms) {
  return spin(ms);
}

int main(int argc, char **argv) {
  int fd = open("/dev/urandom", O_RDONLY);
  double kernel = 0, user = 0;
  for (int round = 0; kernel + user < duration_ms(argc, argv); round++) {
    double ms = 20 + round * 7 % 23;
    kernel += in_kernel(fd, ms);
    user += in_user(ms);
  }
  printf("%f\n", kernel / (kernel + user));
}
