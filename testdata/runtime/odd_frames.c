/* Frames that need more than a constant offset from the stack pointer. All must lead to main. */
#include "common.h"

static double ms;

static NOINLINE void leaf(volatile char *keep) {
  spin(ms + *keep);
}

static NOINLINE void realigned(int size) {
  volatile char aligned[64] __attribute__((aligned(256))), variable[size];
  aligned[0] = variable[0] = 0;
  leaf(aligned);
  variable[0] = aligned[0];
}

static NOINLINE void huge(void) {
  volatile char array[3 << 20];
  array[0] = 0;
  leaf(array);
  array[0] = 1;
}

static NOINLINE void through_the_plt(void) {
  const char *volatile text = "";
  UNTIL_CPU_MS(thread_ms() + ms) {
    for (int i = 0; i < 50000; i++)
      CHECK(strlen(text) == 0);
  }
}

static void handler(int number) {
  volatile char zero = (char)(number - SIGUSR1);
  leaf(&zero);
  zero = 1;
}

static NOINLINE void interrupted(void) {
  signal(SIGUSR1, handler);
  CHECK(raise(SIGUSR1) == 0);
}

int main(int argc, char **argv) {
  ms = duration_ms(argc, argv) / 4;
  realigned(argc);
  huge();
  through_the_plt();
  interrupted();
  puts("done");
}
