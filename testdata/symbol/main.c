#include "mark.h"

void work(void);
void across(void);

int main(void) {
  work();   /* calls work */
  across(); /* calls across */
  MARK(4);
  return 0;
}
