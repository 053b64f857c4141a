/* One thread waits, with no retry, while others spin and watch errno. */
#include "common.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/epoll.h>

static atomic_int spinning = 2;
static double ms;

static void *watch_errno(void *unused) {
  volatile int *error = &errno;
  *error = EDOM;
  UNTIL_CPU_MS(ms / 2) {
    CHECK(*error == EDOM);
  }
  spinning--;
  return unused;
}

int main(int argc, char **argv) {
  CHECK(errno == 0);
  ms = duration_ms(argc, argv);
  pthread_t threads[2];
  for (int i = 0; i < 2; i++)
    CHECK(pthread_create(&threads[i], NULL, watch_errno, NULL) == 0);
  int set = epoll_create1(0);
  while (spinning) {
    struct epoll_event event;
    spin(0.1);
    CHECK(poll(NULL, 0, 1) == 0);
    CHECK(epoll_wait(set, &event, 1, 1) == 0);
    for (int i = 0; i < 20; i++)
      CHECK(nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL) == 0);
  }
  for (int i = 0; i < 2; i++)
    pthread_join(threads[i], NULL);
  puts("done");
}
