#include "record/wall/system_calls.h"

#include "base/intern.h"

#include <glib.h>
#include <sys/syscall.h>

/* The Makefile lists them from <sys/syscall.h>. */
static const char *const NAMES[] = {
#define SYSTEM_CALL(name) [SYS_##name] = #name,
#include "record/wall/system_call_list.h"
#undef SYSTEM_CALL
};

const char *system_call_name(long number) {
  if (number < (long)G_N_ELEMENTS(NAMES) && NAMES[number])
    return intern(NAMES[number]);
  g_autofree char *name = g_strdup_printf("syscall_%ld", number);
  return intern(name);
}
