#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return exercise("folded", NULL, data, size);
}
