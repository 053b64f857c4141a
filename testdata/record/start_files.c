/* Works and sleeps under a library's start files, which have no unwind data: in the hook that its
 * _init calls, and in a function that it has left for its own end. */
#include "spin.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

static void take_time(void) {
  SPIN(0.1);
  usleep(200000);
}

#ifdef LIBRARY

__attribute__((constructor)) static void construct(void) {
  atexit(take_time);
}

#else

static int has_begun;

void __gmon_start__(void);
void __gmon_start__(void) {
  if (has_begun)
    take_time();
}

int main(void) {
  has_begun = 1;
  void *library = dlopen("./library.so", RTLD_NOW); /* opens */
  return !library || dlclose(library) != 0;         /* closes */
}

#endif
