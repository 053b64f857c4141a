/* usage: quiet_waits MS. Waits in every way while ignored signals keep waking the thread: those of
 * the children that another thread runs. Unprofiled, the kernel hides them all. */
#include "common.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/select.h>

static void *run_commands(void *unused) {
  while (system("exit 0") == 0) { // NOLINT(cert-env33-c): it blocks SIGCHLD, which is the point
  }
  return unused;
}

static struct timespec soon_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  time.tv_sec += (time.tv_nsec + 2000000) / 1000000000;
  time.tv_nsec = (time.tv_nsec + 2000000) % 1000000000;
  return time;
}

#define TAKES_2_MS(call)                                                                           \
  do {                                                                                             \
    double start = clock_ms(CLOCK_MONOTONIC);                                                      \
    CHECK(call);                                                                                   \
    CHECK(clock_ms(CLOCK_MONOTONIC) - start > 1.9);                                                \
  } while (0)

int main(int argc, char **argv) {
  static const struct timespec brief = {0, 2000000};
  struct timespec until;
  sem_t never;
  CHECK(sem_init(&never, 0, 0) == 0 &&
        pthread_create(&(pthread_t){0}, NULL, run_commands, NULL) == 0);
  double end = clock_ms(CLOCK_MONOTONIC) + duration_ms(argc, argv);
  while (clock_ms(CLOCK_MONOTONIC) < end) {
    TAKES_2_MS(nanosleep(&brief, NULL) == 0);
    TAKES_2_MS(poll(NULL, 0, 2) == 0);
    TAKES_2_MS(ppoll(NULL, 0, &brief, NULL) == 0);
    TAKES_2_MS(select(0, NULL, NULL, NULL, &(struct timeval){0, 2000}) == 0);
    TAKES_2_MS((until = soon_on(CLOCK_MONOTONIC),
                clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == 0));
    TAKES_2_MS((until = soon_on(CLOCK_MONOTONIC),
                sem_clockwait(&never, CLOCK_MONOTONIC, &until) < 0 && errno == ETIMEDOUT));
  }
  CHECK(sleep(1) == 0);
  puts("done");
}
