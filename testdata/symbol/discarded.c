/* With --gc-sections, the debug data of `unused` moves to address 0, and overlaps live code. */
#include "mark.h"

#define TEN(code) code code code code code code code code code code

volatile int sink;

INLINE void bump(void) {
  sink++; /* dead */
}

void unused(void) {            /* dead */
  TEN(TEN(TEN(bump();)))       /* dead */
  TEN(TEN(TEN(sink += sink;))) /* dead */
} /* dead */

int main(void) {
  MARK(1);
  return 0;
}
