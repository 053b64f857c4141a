#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return exercise("perf script", NULL, data, size);
}
