/* Built twice, with NAME and PADDING set so that the same offsets need different unwind rules. */
#include "common.h"

void NAME(double ms);

void NAME(double ms) {
  volatile char padding[PADDING];
  padding[0] = 0;
  spin(ms + padding[0]);
}
