/* Compiled without -g. */
#include "burn.h"

void plain(double seconds) {
  burn(seconds);
}
