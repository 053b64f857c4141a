/* One lasting copy of each string, so that equal strings are equal pointers. */
#ifndef BPROF_BASE_INTERN_H
#define BPROF_BASE_INTERN_H

#include <glib.h>

/* NULL gives NULL. Thread-safe. */
const char *intern(const char *text);

/* GLib's own table takes memory by the square of its size, and two tables would break equality. */
#pragma GCC poison g_intern_string g_intern_static_string

#endif
