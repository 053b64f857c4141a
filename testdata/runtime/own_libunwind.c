/* usage: own_libunwind MS. Walks its own stack with libunwind, whose lock it so holds for much of
 * the time. It declares what it needs, so that libunwind's header need not be installed. */
#include "common.h"

#include <dlfcn.h>
#include <ucontext.h>

#ifdef __x86_64__
#define PROCESSOR "x86_64"
#else
#define PROCESSOR "aarch64"
#endif

static int (*init_local)(void *cursor, ucontext_t *context);
static int (*step)(void *cursor);
static int (*describe)(void *cursor, void *description);

static NOINLINE int count_frames(void) {
  static long cursor[4096], description[64];
  ucontext_t context;
  CHECK(getcontext(&context) == 0 && init_local(cursor, &context) == 0);
  int frames = 0;
  for (; step(cursor) > 0; frames++)
    describe(cursor, description);
  return frames;
}

int main(int argc, char **argv) {
  void *library = dlopen("libunwind-" PROCESSOR ".so.8", RTLD_NOW);
  CHECK(library);
  init_local = dlsym(library, "_U" PROCESSOR "_init_local");
  step = dlsym(library, "_U" PROCESSOR "_step");
  describe = dlsym(library, "_U" PROCESSOR "_get_proc_info");
  CHECK(init_local && step && describe);
  int frames = count_frames();
  UNTIL_CPU_MS(duration_ms(argc, argv)) {
    CHECK(count_frames() == frames);
  }
  printf("%d frames\n", frames);
}
