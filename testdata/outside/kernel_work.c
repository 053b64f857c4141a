/* usage: kernel_work calls | faults. Has the kernel work for known lines. */
#include "spin.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 10000 };

static char *fresh(long size) {
  char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, size, MADV_NOHUGEPAGE);
  return memory;
}

static int take_faults(int zeros) {
  long page = sysconf(_SC_PAGESIZE), size = PAGES * page;
  volatile char *many = fresh(3 * size), *few = fresh(size);
  for (long at = 0; at < 3 * size; at += page)
    many[at] = 1; /* many faults */
  for (long at = 0; at < size; at += page)
    few[at] = 1; /* few faults */
  char *buffer = fresh(size);
  return read(zeros, buffer, size) != size; /* faults in the kernel */
}

static int make_calls(int zeros) {
  static char buffer[1 << 22];
  SPIN(0.2) /* user time */
  double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.3;
  while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
    if (read(zeros, buffer, sizeof buffer) < 0) /* kernel time */
      return 1;
  return 0;
}

int main(int argc, char **argv) {
  int zeros = open("/dev/zero", O_RDONLY);
  return argc > 1 && strcmp(argv[1], "faults") == 0 ? take_faults(zeros) : make_calls(zeros);
}
