/* Calls are counted by address, and another library may get the addresses of one that is unloaded.
 */
#include "bmon_losses.h"
#include "calls.h"
#include "errand.h"
#include "linkage.h"
#include "sigsafe/overhead.h"

#include <dlfcn.h>

static void doubt_calls(const struct dl_find_object *closed) {
  Thread *thread = current_thread;
  const char *outer = errand_begin(thread, LOSS_COUNTING_CALLS);
  calls_doubt_unloaded((uintptr_t)closed->dlfo_map_start, (uintptr_t)closed->dlfo_map_end);
  errand_end(thread, outer);
}

INTERPOSED int dlclose(void *library) {
  static _Atomic(__typeof__(dlclose) *) next;
  if (!next)
    next = dlsym(RTLD_NEXT, "dlclose");
  /* Another thread may load something in its place at once, so its range is noted first. */
  struct dl_find_object closed;
  if (!has_counted_calls || _dl_find_object(((struct link_map *)library)->l_ld, &closed) != 0)
    closed.dlfo_map_start = closed.dlfo_map_end = NULL;
  int result = next(library);
  if (has_counted_calls)
    doubt_calls(&closed);
  return result;
}
