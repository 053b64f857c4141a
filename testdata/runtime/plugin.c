/* Built twice, with NAME and PADDING set so that the same offsets need different unwind rules. */
#include "common.h"

#ifndef NAME
#define NAME plugin
#define PADDING 1
#endif

void NAME(double ms);

void NAME(double ms) {
  volatile char padding[PADDING];
  padding[0] = 0;
  spin(ms + padding[0]);
}
