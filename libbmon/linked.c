/* What only a linked libbmon has. */
#include "runtime.h"

const bool is_preloaded = false;

void bmon_linked_set_paused(bool paused) {
  runtime_set_paused(paused);
}
