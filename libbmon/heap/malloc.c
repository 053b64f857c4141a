/* Stands in for malloc and its kin, and passes each call on to the allocator that is next. */
#include "../linkage.h"
#include "tracker.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

/* Each is looked up at its first call. A dlsym that succeeds does not allocate. */
#define NEXT(name)                                                                                 \
  ({                                                                                               \
    static __typeof__(name) *next;                                                                 \
    __builtin_expect(!next, false) ? next = dlsym(RTLD_NEXT, #name) : next;                        \
  })

EXPORTED void *malloc(size_t size) {
  return track_allocation(NEXT(malloc)(size), size);
}

EXPORTED void *calloc(size_t count, size_t size) {
  return TRACKED(NEXT(calloc)(count, size), count * size);
}

EXPORTED void free(void *block) {
  track_free(block);
  NEXT(free)(block);
}

/* Only for a size of 0 does NULL mean that the old block is gone. */
EXPORTED void *realloc(void *old, size_t size) {
  TableItem released = track_free(old);
  void *moved = TRACKED(NEXT(realloc)(old, size), size);
  if (!moved && size > 0 && released.key)
    track_restore(released);
  return moved;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
  return TRACKED(NEXT(aligned_alloc)(alignment, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size) {
  return TRACKED(NEXT(memalign)(alignment, size), size);
}

EXPORTED int posix_memalign(void **result, size_t alignment, size_t size) {
  int error = 0;
  TRACKED((error = NEXT(posix_memalign)(result, alignment, size)) ? NULL : *result, size);
  return error;
}

EXPORTED void *valloc(size_t size) {
  return TRACKED(NEXT(valloc)(size), size);
}

EXPORTED void *pvalloc(size_t size) {
  return TRACKED(NEXT(pvalloc)(size), size);
}
