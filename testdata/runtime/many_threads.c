/* Starts 1,500 small threads that all stay alive. */
#include "common.h"

static void *stay(void *unused) {
  pause();
  return unused;
}

int main(void) {
  pthread_attr_t small;
  CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 128 << 10) == 0);
  for (int i = 0; i < 1500; i++)
    CHECK(pthread_create(&(pthread_t){0}, &small, stay, NULL) == 0);
  puts("done");
}
