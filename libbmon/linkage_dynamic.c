#include "linkage.h"

#include "mcount.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

/* A failed look-up must not show in the program's own dlerror(). */
static void *find(void *where, const char *name) {
  void *found = dlsym(where, name);
  if (!found)
    dlerror();
  return found;
}

/* Filled in before there is a second thread, since starting one comes through here. */
const Libc *next_libc(void) {
  static Libc libc;
  static atomic_bool ready;
  if (ready)
    return &libc;
  /* A sanitizer inside the executable has lost this name to ours, and must still be told. */
  extern __typeof__(pthread_create) __interceptor_pthread_create __attribute__((weak));
  libc.pthread_create = is_preloaded ? NULL : __interceptor_pthread_create;
  if (!libc.pthread_create)
    libc.pthread_create = find(RTLD_NEXT, "pthread_create");
  libc.thrd_create = find(RTLD_NEXT, "thrd_create");
  libc.sigaction = find(RTLD_NEXT, "sigaction");
  libc.signal = find(RTLD_NEXT, "signal");
  libc.pthread_sigmask = find(RTLD_NEXT, "pthread_sigmask");
  libc.sigaltstack = find(RTLD_NEXT, "sigaltstack");
  ready = true;
  return &libc;
}

/* Filled in as libbmon starts, since a child of fork or vfork may not enter the loader. */
const Rights *next_rights(void) {
  static Rights rights;
  static atomic_bool ready;
  if (!ready) {
    rights =
        (Rights){find(RTLD_NEXT, "setuid"), find(RTLD_NEXT, "seteuid"), find(RTLD_NEXT, "setreuid"),
                 find(RTLD_NEXT, "setresuid"), find(RTLD_NEXT, "chroot")};
    ready = true;
  }
  return &rights;
}

SetPaused *find_other_copy(void) {
  if (is_preloaded)
    return NULL;
  void *preloaded = find(RTLD_DEFAULT, "bmon_preload_set_paused");
  return preloaded ? preloaded : find(RTLD_NEXT, "bmon_linked_set_paused");
}

void forward_calls(void) {
  mcount_forward(find(RTLD_NEXT, "_mcount"), find(RTLD_NEXT, "__fentry__"),
                 find(RTLD_NEXT, "bmon_note_forwarder"));
}

/* These intercept the calls of our handler, and cannot be entered from one. */
const char *find_rival(void) {
  extern void __tsan_init(void) __attribute__((weak));
  extern void __msan_init(void) __attribute__((weak));
  return __tsan_init ? "ThreadSanitizer" : __msan_init ? "MemorySanitizer" : NULL;
}

void stay_loaded(void) {
  struct dl_find_object own;
  if (!is_preloaded && _dl_find_object((void *)stay_loaded, &own) == 0 &&
      own.dlfo_link_map->l_name[0])
    dlopen(own.dlfo_link_map->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
