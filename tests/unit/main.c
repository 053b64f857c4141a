#include "suites.h"

#include <stdlib.h>

enum { TIMEOUT_SECONDS = 120 };

static SRunner *runner;

void register_suite(const char *name, const TTest *const *tests) {
  TCase *all = tcase_create(name);
  tcase_set_timeout(all, TIMEOUT_SECONDS);
  for (; *tests; tests++)
    tcase_add_test(all, *tests);
  Suite *suite = suite_create(name);
  suite_add_tcase(suite, all);
  if (!runner)
    runner = srunner_create(NULL);
  srunner_add_suite(runner, suite);
}

int main(void) {
  srunner_run_all(runner, CK_ENV);
  int failures = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
