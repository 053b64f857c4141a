/* A timer's handler keeps jumping out of calls that are each the first from their place, and so
 * slow to count. Then the program works for 200 ms. */
#include "common.h"

#include <setjmp.h>
#include <sys/time.h>

#define TEN(call) call call call call call call call call call call

static sigjmp_buf way_out;

static void give_up(int number) {
  siglongjmp(way_out, number);
}

NOINLINE void leaf(void) {
  __asm__ volatile("");
}

NOINLINE void afterwards(void) {
  spin(200);
}

int main(void) {
  CHECK(signal(SIGALRM, give_up) != SIG_ERR);
  static volatile int tries;
  sigsetjmp(way_out, 1);
  if (tries++ < 20) {
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50}, NULL) == 0);
    TEN(TEN(TEN(leaf();)))
    for (;;)
      pause();
  }
  afterwards();
}
