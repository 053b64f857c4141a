#include "mark.h"

INLINE void inner(void) {
  MARK(1);
}

INLINE void outer(void) {
  inner(); /* calls inner */
}
