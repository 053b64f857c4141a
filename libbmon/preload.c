/* What only the library that `bprof --record` preloads has. */
#include "runtime.h"

#include "bmon_losses.h"
#include "errand.h"
#include "sigsafe/arch.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

const bool is_preloaded = true;

EXPORTED void bmon_preload_set_paused(bool paused);
INTERPOSED const char *__asan_default_options(void);

void bmon_preload_set_paused(bool paused) {
  runtime_set_paused(paused);
}

/* AddressSanitizer would refuse to start behind us, though we replace nothing that it needs. */
const char *__asan_default_options(void) {
  return "verify_asan_link_order=0";
}

static void (*next_exit)(int);

__attribute__((constructor)) static void find_next_exit(void) {
  const char *outer = errand_begin(current_thread, LOSS_LOADING);
  next_exit = dlsym(RTLD_NEXT, "_exit");
  errand_end(current_thread, outer);
}

/* Shells and forked workers end this way, often before their first tick. */
INTERPOSED void _exit(int status) {
  runtime_note_exit();
  if (next_exit)
    next_exit(status);
  for (;;)
    SYS(exit_group, status);
}

INTERPOSED void _Exit(int status) {
  _exit(status);
}
