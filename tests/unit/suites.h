/* Each file of unit tests names its tests with UNIT_SUITE, and main.c runs them all. */
#ifndef BPROF_TESTS_SUITES_H
#define BPROF_TESTS_SUITES_H

#include <check.h>

/* `tests` ends with NULL. */
void register_suite(const char *name, const TTest *const *tests);

#define UNIT_SUITE(name, ...)                                                                      \
  __attribute__((constructor)) static void register_this_suite(void) {                             \
    register_suite(name, (const TTest *const[]){__VA_ARGS__, NULL});                               \
  }

#endif
