/* What the fuzz targets of the profile readers share. */
#ifndef BPROF_TESTS_FUZZ_EXERCISE_H
#define BPROF_TESTS_FUZZ_EXERCISE_H

#include "base/input.h"
#include "model/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Reads the bytes as bprof would. If they are in `format`, also runs every view and export on
 * them, and aborts unless the exports that bprof can read give the same total. Returns what
 * LLVMFuzzerTestOneInput should. */
int exercise(const char *format, const Module *program, const uint8_t *data, size_t size);

#endif
