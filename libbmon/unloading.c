/* Calls are counted by address, and another library may get the addresses of one that is unloaded.
 */
#include "calls.h"
#include "linkage.h"

#include <dlfcn.h>

INTERPOSED int dlclose(void *library) {
  static _Atomic(__typeof__(dlclose) *) next;
  if (!next)
    next = dlsym(RTLD_NEXT, "dlclose");
  int result = next(library);
  calls_forget_unloaded();
  return result;
}
