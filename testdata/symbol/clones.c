/* gcc -O2 moves the rare branch to check.cold, and makes a copy of scaled for its constant. */
#include "mark.h"

#include <stdio.h>

__attribute__((cold)) NOINLINE static void complain(void) {
  puts("rare");
}

NOINLINE void check(int count) {
  MARK(1);
  if (count > 100) {
    complain();
    MARK(2);
  }
}

NOINLINE static int scaled(int count, int factor) {
  MARK(3);
  return count * factor;
}

int main(int count, char **words) {
  check(count);
  return scaled(count, 7) + scaled(*words[0], 7);
}
