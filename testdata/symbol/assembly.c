/* Assembly in the middle of a C file, for which the compiler writes no rows. */
#include "mark.h"

void before(void) {
  MARK(1);
}

__asm__(".text\n.type bare, %function\nbare:\n" MARK_TEXT(2) "\nret\n.size bare, . - bare");

int main(void) {
  return 0;
}
