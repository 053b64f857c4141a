/* libc.a has each function under a second name. */
#include "linkage.h"

extern __typeof__(pthread_create) __pthread_create;
extern __typeof__(thrd_create) __thrd_create;
extern __typeof__(sigaction) __sigaction;
extern __typeof__(signal) __bsd_signal;
extern __typeof__(pthread_sigmask) __pthread_sigmask;
extern __typeof__(sigaltstack) __sigaltstack;

const Libc *next_libc(void) {
  static const Libc libc = {__pthread_create, __thrd_create,     __sigaction,
                            __bsd_signal,     __pthread_sigmask, __sigaltstack};
  return &libc;
}

SetPaused *find_other_copy(void) {
  return NULL;
}

const char *find_rival(void) {
  return NULL;
}

void stay_loaded(void) {}
