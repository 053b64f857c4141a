/* Works for as many milliseconds as its argument says, a quarter here and the rest in util/. */
#include "../util/util.h"

#include <stdlib.h>

int main(int argc, char **argv) {
  double ms = argc > 1 ? strtod(argv[1], NULL) : 200;
  WORK(ms / 4);   /* in main */
  locked(ms / 2); /* first caller */
  locked(ms / 4); /* second caller */
  return 0;
}
