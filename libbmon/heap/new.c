/* Stands in for every form of C++'s new and delete. libstdc++'s call malloc, but those of jemalloc
 * and tcmalloc do not. An exception passes through these wrappers, so they keep no state. */
#include "../linkage.h"
#include "tracker.h"

#include <dlfcn.h>
#include <stdatomic.h>

#define PLAIN_NEW "_Znwm"

/* A C program may load a C++ plug-in whose libraries no other can see. The first such caller's then
 * serve all, so that no block goes from one allocator's new to another's delete. */
static void *find_operator(const char *name, const void *caller) {
  static _Atomic(void *) library;
  Dl_info info;
  void *found = library ? NULL : dlsym(RTLD_NEXT, name);
  if (found)
    return found;
  dlerror();
  void *own =
      !library && dladdr(caller, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  void *plain = own ? dlsym(own, PLAIN_NEW) : NULL;
  if (!library)
    library = dlopen(plain && dladdr(plain, &info) ? info.dli_fname : "libstdc++.so.6", RTLD_LAZY);
  if (own)
    dlclose(own);
  return dlsym(library, name);
}

#define NEXT_OPERATOR(name)                                                                        \
  ({                                                                                               \
    static __typeof__(name) *next;                                                                 \
    __builtin_expect(!next, false) ? next = find_operator(#name, __builtin_return_address(0))      \
                                   : next;                                                         \
  })

/* Sizes, alignments and references all travel as words. Those that a form lacks do no harm. */
#define NEW(name)                                                                                  \
  EXPORTED void *name(size_t size, size_t second, size_t third);                                   \
  void *name(size_t size, size_t second, size_t third) {                                           \
    return TRACKED(NEXT_OPERATOR(name)(size, second, third), size);                                \
  }

#define DELETE(name)                                                                               \
  EXPORTED void name(void *block, size_t second, size_t third);                                    \
  void name(void *block, size_t second, size_t third) {                                            \
    track_free(block);                                                                             \
    NEXT_OPERATOR(name)(block, second, third);                                                     \
  }

/* Each for an object and for an array. */
#define NEWS(parameters) NEW(_Znw##parameters) NEW(_Zna##parameters)
#define DELETES(parameters) DELETE(_Zdl##parameters) DELETE(_Zda##parameters)

NEWS(m)
NEWS(mRKSt9nothrow_t)
NEWS(mSt11align_val_t)
NEWS(mSt11align_val_tRKSt9nothrow_t)
DELETES(Pv)
DELETES(Pvm)
DELETES(PvRKSt9nothrow_t)
DELETES(PvSt11align_val_t)
DELETES(PvmSt11align_val_t)
DELETES(PvSt11align_val_tRKSt9nothrow_t)
