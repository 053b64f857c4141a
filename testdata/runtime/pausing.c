/* Four stretches of MS each, of which the calls select some. */
#include "common.h"

#include <bmon.h>

#define STRETCH(name)                                                                              \
  static NOINLINE void *name(void *ms) {                                                           \
    spin(*(double *)ms);                                                                           \
    return NULL;                                                                                   \
  }
STRETCH(at_start)
STRETCH(resumed)
STRETCH(paused_thread)
STRETCH(resumed_again)

int main(int argc, char **argv) {
  double ms = duration_ms(argc, argv);
  pthread_t thread;
  at_start(&ms);
  bmon_resume();
  resumed(&ms);
  bmon_pause();
  bmon_pause();
  CHECK(pthread_create(&thread, NULL, paused_thread, &ms) == 0);
  pthread_join(thread, NULL);
  bmon_resume();
  resumed_again(&ms);
}
