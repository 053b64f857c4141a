#include "exercise.h"

/* No file has the program's path, so any histogram is taken to fit it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  exercise("gmon", &(Module){.path = "", .pointer_size = 4, .is_big_endian = true}, data, size);
  return exercise("gmon", &(Module){.path = "", .pointer_size = 8}, data, size);
}
