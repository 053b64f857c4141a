/* libc.a has each function under a second name. */
#include "linkage.h"

#include <errno.h>
#include <sys/syscall.h>

extern __typeof__(pthread_create) __pthread_create;
extern __typeof__(thrd_create) __thrd_create;
extern __typeof__(sigaction) __sigaction;
extern __typeof__(signal) __bsd_signal;
extern __typeof__(pthread_sigmask) __pthread_sigmask;
extern __typeof__(sigaltstack) __sigaltstack;
extern __typeof__(setuid) __setuid;
extern __typeof__(setreuid) __setreuid;
extern __typeof__(setresuid) __setresuid;

const Libc *next_libc(void) {
  static const Libc libc = {__pthread_create, __thrd_create,     __sigaction,
                            __bsd_signal,     __pthread_sigmask, __sigaltstack};
  return &libc;
}

/* These two have no second name. */
static int set_effective_user(uid_t user) {
  if (user != (uid_t)-1)
    return __setresuid(-1, user, -1);
  errno = EINVAL;
  return -1;
}

static int change_root(const char *directory) {
  return (int)syscall(SYS_chroot, directory);
}

const Rights *next_rights(void) {
  static const Rights rights = {__setuid, set_effective_user, __setreuid, __setresuid, change_root};
  return &rights;
}

SetPaused *find_other_copy(void) {
  return NULL;
}

void forward_calls(void) {}

const char *find_rival(void) {
  return NULL;
}

void stay_loaded(void) {}
