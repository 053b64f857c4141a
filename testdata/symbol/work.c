#include "steps.h"

NOINLINE void work(void) {
  MARK(2);
  outer(); /* calls outer */
}

void across(void) {
  MARK(3);
}
