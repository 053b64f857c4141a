#include "base/errors.h"

void set_error(GError **error, int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(BPROF_ERROR, status, format, arguments));
  va_end(arguments);
}
