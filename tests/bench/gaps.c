/* Prints the percentage of time that is taken from a thread that spins 50 frames deep. The thread
 * reads the clock in a tight loop, and a jump of 1 to 500 us is an interruption. Of a few short
 * rounds the quietest counts, since a shared machine's own noise comes in bursts. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { DEPTH = 50, ROUNDS = 5, ROUND_NS = 40000000, SHORTEST_NS = 1000, LONGEST_NS = 500000 };

static int64_t clock_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static int64_t lost_in_one_round(void) {
  int64_t start = clock_ns(), previous = start, lost = 0;
  do {
    int64_t jump = clock_ns() - previous;
    lost += jump > SHORTEST_NS && jump < LONGEST_NS ? jump : 0;
    previous += jump;
  } while (previous - start < ROUND_NS);
  return lost;
}

__attribute__((noinline)) static int64_t quietest_round_below(int frames) {
  volatile int64_t quietest = frames > 0 ? quietest_round_below(frames - 1) : INT64_MAX;
  for (int round = 0; frames == 0 && round < ROUNDS; round++) {
    int64_t lost = lost_in_one_round();
    if (lost < quietest)
      quietest = lost;
  }
  return quietest;
}

int main(void) {
  printf("%f\n", 100.0 * quietest_round_below(DEPTH) / ROUND_NS);
  return 0;
}
