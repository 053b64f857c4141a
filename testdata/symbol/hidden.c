/* A library whose static function lies right behind an exported one. */
#include "mark.h"

static void hidden(void);

void exported(void) {
  MARK(1);
  hidden();
}

static void hidden(void) {
  MARK(2);
}
