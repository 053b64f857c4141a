#include "util.h"

void locked(double ms) {
  WORK(ms); /* hottest */
}
