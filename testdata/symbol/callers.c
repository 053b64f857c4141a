/* Spends 0.8 s of CPU time, in known shares. */
#include "burn.h"

#include <stdlib.h>

void plain(double seconds);

__attribute__((noinline, noreturn)) static void finish(void) {
  burn(0.2);
  exit(0);
}

__attribute__((noinline)) static void leave(void) {
  finish(); /* never returns */
}

int main(void) {
  burn(0.1);  /* one part */
  burn(0.3);  /* three parts */
  plain(0.2); /* no debug data */
  leave();    /* after plain */
}
