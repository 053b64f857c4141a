/* Switches contexts, which libc does by setting the signal mask. */
#include "common.h"

#include <ucontext.h>

static ucontext_t in_main, in_partner;

static void partner(void) {
  for (;;)
    swapcontext(&in_partner, &in_main);
}

int main(int argc, char **argv) {
  static char stack[1 << 16];
  getcontext(&in_partner);
  in_partner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&in_partner, partner, 0);
  UNTIL_CPU_MS(duration_ms(argc, argv)) {
    for (int i = 0; i < 10000; i++)
      swapcontext(&in_main, &in_partner);
  }
}
