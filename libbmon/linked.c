/* What only a linked libbmon has: it stands in for gprof's runtime, so -pg writes no gmon.out. */
#include "runtime.h"

const bool is_preloaded = false;

void bmon_linked_set_paused(bool paused) {
  runtime_set_paused(paused);
}

INTERPOSED void __monstartup(unsigned long low, unsigned long high);
INTERPOSED void monstartup(unsigned long low, unsigned long high);
INTERPOSED void _mcleanup(void);
INTERPOSED void moncontrol(int on);

void __monstartup(unsigned long low, unsigned long high) {}
void monstartup(unsigned long low, unsigned long high) {}
void _mcleanup(void) {}

void moncontrol(int on) {
  runtime_set_paused(!on);
}

/* Code compiled with -pg calls one of these with live argument registers. The text is the same on
 * both processors. */
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".irp name, mcount, _mcount, __fentry__\n"
        ".weak \\name\n"
        ".type \\name, %function\n"
        "\\name:\n"
        ".endr\n"
        ".cfi_startproc\n"
        "ret\n"
        ".cfi_endproc\n"
        ".irp name, mcount, _mcount, __fentry__\n"
        ".size \\name, . - \\name\n"
        ".endr\n"
        ".popsection\n");
