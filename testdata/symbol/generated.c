#include "mark.h"

int main(void) {
  MARK(1);
#line 900
  MARK(2);
#line 7 "grammar.y"
  MARK(3);
#line 0 "generated.c"
  MARK(4);
#line 12
  return 0;
}
