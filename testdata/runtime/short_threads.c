/* usage: short_threads COUNT. Threads of 2 ms, two at a time. Prints their true CPU time. */
#include "common.h"

#include <fcntl.h>

static void *work(void *total) {
  *(double *)total += spin(2);
  return NULL;
}

static int count_lines(const char *path) {
  FILE *file = fopen(path, "r");
  int count = 0;
  for (int c = 0; file && c != EOF; c = getc(file))
    count += c == '\n';
  if (file)
    fclose(file);
  return count;
}

static int count_resources(void) {
  int count = count_lines("/proc/self/maps") + count_lines("/proc/self/timers");
  for (int fd = 0; fd < 1024; fd++)
    count += fcntl(fd, F_GETFD) >= 0;
  return count;
}

int main(int argc, char **argv) {
  double totals[2] = {0};
  int resources = 0, count = (int)duration_ms(argc, argv);
  for (int left = count; left > 0; left -= 2) {
    if (!resources && left <= count / 2) /* by then, all that is reused has been made */
      resources = count_resources();
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
      CHECK(pthread_create(&threads[i], NULL, work, &totals[i]) == 0);
    for (int i = 0; i < 2; i++)
      pthread_join(threads[i], NULL);
  }
  CHECK(count_resources() < resources + 8); /* the profile's file grows in pieces */
  printf("%f\n", totals[0] + totals[1]);
}
