/* Closes every descriptor, opens its own, and checks that nobody else touches them. */
#include "common.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

enum { PAIRS = 8 };

static int count_open(void) {
  int count = 0;
  for (int fd = STDERR_FILENO + 1; fd < 1024; fd++)
    count += fcntl(fd, F_GETFD) >= 0;
  return count;
}

static NOINLINE void after_closing(double ms) {
  spin(ms);
}

int main(int argc, char **argv) {
  printf("open at start: %d\n", count_open());
  CHECK(close_range(STDERR_FILENO, ~0U, 0) == 0);
  int pipes[PAIRS][2], files[PAIRS];
  for (int i = 0; i < PAIRS; i++) {
    files[i] = open("data", O_RDWR | O_CREAT | O_TRUNC, 0666);
    CHECK(files[i] == STDERR_FILENO + 3 * i);
    CHECK(pipe(pipes[i]) == 0 && write(pipes[i][1], "abc", 3) == 3);
  }
  after_closing(duration_ms(argc, argv));
  for (int i = 0; i < PAIRS; i++) {
    struct stat file;
    int waiting = 0;
    CHECK(fstat(files[i], &file) == 0 && file.st_size == 0);
    CHECK(ioctl(pipes[i][0], FIONREAD, &waiting) == 0 && waiting == 3);
  }
  printf("open at end: %d\n", count_open());
}
