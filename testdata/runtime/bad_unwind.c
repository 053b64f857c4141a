/* Loops with no unwind data, or with data that leads astray, and junk in the frame pointer. */
#include "common.h"

#ifdef __x86_64__
#define LOOP(name, open, close)                                                                    \
  __asm__(".text\n.type " #name ", @function\n" #name ":\n"                                        \
          "push %rbp\nmov %rdi, %rbp\nmov $200000, %ecx\n" open "1: dec %ecx\njnz 1b\n" close      \
          "pop %rbp\nret\n.size " #name ", . - " #name "\n")
#define FRAME_POINTER_CLAIM ".cfi_def_cfa %rbp, 16\n"
#else
#define LOOP(name, open, close)                                                                    \
  __asm__(".text\n.type " #name ", %function\n" #name ":\n"                                        \
          "mov x2, x29\nmov x29, x0\nmov x1, 0x30000\n" open "1: subs x1, x1, 1\nb.ne 1b\n" close  \
          "mov x29, x2\nret\n.size " #name ", . - " #name "\n")
#define FRAME_POINTER_CLAIM ".cfi_def_cfa x29, 16\n.cfi_offset x30, -8\n"
#endif

/* The data covers the loop alone, so that it is right at no instruction. */
void no_data(unsigned long junk), wrong_data(unsigned long junk);
LOOP(no_data, "", "");
LOOP(wrong_data, ".cfi_startproc\n" FRAME_POINTER_CLAIM, ".cfi_endproc\n");

/* A call through a pointer does not say where it went, so nothing proves who the caller is. */
static void (*volatile loops[])(unsigned long) = {no_data, wrong_data};

int main(int argc, char **argv) {
  unsigned long zeros[8] = {0}, random = 1;
  UNTIL_CPU_MS(duration_ms(argc, argv)) {
    random = random * 6364136223846793005UL + 1442695040888963407UL;
    unsigned long near_stack = (unsigned long)zeros + (1UL << 24) + (random >> 36 & ~7UL);
    unsigned long junk[] = {0,
                            1,
                            -8UL,
                            random,
                            random >> 17 & ~7UL,
                            near_stack,
                            (unsigned long)zeros,
                            (unsigned long)main};
    for (size_t i = 0; i < sizeof junk / sizeof *junk; i++) {
      loops[0](junk[i]);
      loops[1](junk[i]);
    }
  }
  puts("done");
}
