/* Errors are GError values. A message names the file, the cause and the remedy, in that order, with
 * no "bprof:" in front and no full stop. */
#ifndef BPROF_BASE_ERRORS_H
#define BPROF_BASE_ERRORS_H

#include <glib.h>
#include <stdbool.h>

#define BPROF_ERROR g_quark_from_static_string("bprof")

/* An error's code is the exit status that it leads to. */
enum { STATUS_FAILURE = 1, STATUS_USAGE = 2 };

void set_error(GError **error, int status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Both set *error and are false: `return fail(error, "%s is empty", name);`. */
#define fail(error, ...) (set_error(error, STATUS_FAILURE, __VA_ARGS__), failed())
#define fail_usage(error, ...) (set_error(error, STATUS_USAGE, __VA_ARGS__), failed())

static inline bool failed(void) {
  return false;
}

#endif
