#include "spin.h"

void work_in_library(void) {
  SPIN(0.1) /* in the library */
}
