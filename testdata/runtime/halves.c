/* usage: halves MICROSECONDS COUNT threads|processes. Each of many brief jobs does two equal
 * halves of work, of about that length each. Prints the milliseconds that all halves took. */
#include "common.h"

static long rounds = 20000000;

/* The machine's speed drifts, so it is measured between the jobs. */
static double timed_rounds, timed_ms;

#define HALF(name, step)                                                                           \
  static NOINLINE void name(void) {                                                                \
    unsigned long value = 1;                                                                       \
    for (long i = 0; i < rounds; i++) {                                                            \
      value = value * value + (step);                                                              \
      __asm__ volatile("" : "+r"(value));                                                          \
    }                                                                                              \
  }
HALF(first_half, 3)
HALF(second_half, 5)
HALF(calibrate, 7)

static void *job(void *unused) {
  first_half();
  second_half();
  return unused;
}

/* Jobs at a steady pace can fall in step with the kernel's tick, and then samples are not the
 * independent draws that a test's tolerance assumes. */
static void break_step(void) {
  long job_rounds = rounds;
  rounds = random() % (3 * job_rounds);
  double start = thread_ms();
  calibrate();
  timed_ms += thread_ms() - start;
  timed_rounds += (double)rounds;
  rounds = job_rounds;
}

int main(int argc, char **argv) {
  CHECK(argc == 4);
  double start = thread_ms();
  calibrate();
  rounds = (long)((double)rounds * strtod(argv[1], NULL) / 1000 / (thread_ms() - start));
  long count = strtol(argv[2], NULL, 10);
  for (long left = count; left > 0; left--) {
    pthread_t thread;
    pid_t child;
    break_step();
    if (argv[3][0] == 't')
      CHECK(pthread_create(&thread, NULL, job, NULL) == 0 && pthread_join(thread, NULL) == 0);
    else if ((child = fork()) == 0)
      exit(job(NULL) != NULL);
    else
      wait_for_success(child);
  }
  printf("%f\n", 2 * (double)(count * rounds) * timed_ms / timed_rounds);
}
