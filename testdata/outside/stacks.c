/* usage: stacks deep KILOBYTES | gap | handler | red-zone | generated.
 * Spins on top of an unusual stack. */
#include "spin.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

__attribute__((noinline)) static void on_top(void) {
  SPIN(0.25) /* on top */
}

__attribute__((noinline)) static int descend(long kilobytes) {
  volatile char frame[1000];
  frame[0] = 0;
  if (kilobytes > 0)
    descend(kilobytes - 1);
  else
    on_top();
  return frame[0];
}

/* Far below all that the start of the program has touched. */
__attribute__((noinline)) static int leave_a_gap(void) {
  volatile char frame[1 << 20];
  frame[0] = 0;
  on_top();
  return frame[0];
}

static void handle(int signal) {
  (void)signal;
  on_top();
}

/* Its stack holds a return address, but no rule says where. */
static void run_generated_code(void) {
  /* mov ecx, 300000000; again: dec ecx; jnz again; ret */
  static const char LOOP[] = "\xb9\x00\xa3\xe1\x11\xff\xc9\x75\xfc\xc3";
  void *code = mmap(NULL, sizeof LOOP, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, LOOP, sizeof LOOP);
  mprotect(code, sizeof LOOP, PROT_READ | PROT_EXEC);
  ((void (*)(void))code)();
}

#ifdef __x86_64__
/* Its rule for the caller's stack pointer reads the word below its own, as OpenSSL's SHA-2 does. */
void use_red_zone(void);
__asm__(".pushsection .text\n .type use_red_zone, @function\n use_red_zone: .cfi_startproc\n"
        "mov %rsp, -8(%rsp)\n .cfi_escape 0x0f, 5, 0x77, 0x78, 0x06, 0x23, 8\n"
        "mov $300000000, %ecx\n 1: dec %ecx\n jnz 1b\n ret\n .cfi_endproc\n"
        ".size use_red_zone, . - use_red_zone\n .popsection");
#endif

int main(int argc, char **argv) {
  signal(SIGUSR1, handle);
  if (argc > 2)
    descend(strtol(argv[2], NULL, 10)); /* deep */
  else if (strcmp(argv[1], "gap") == 0)
    leave_a_gap();
  else if (strcmp(argv[1], "handler") == 0)
    raise(SIGUSR1); /* raised */
#ifdef __x86_64__
  else if (strcmp(argv[1], "red-zone") == 0)
    use_red_zone();
#endif
  else
    run_generated_code();
  return 0;
}
