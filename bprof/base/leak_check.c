/* GLib abandons its table of interned strings on purpose each time that it grows. Under ASan this
 * definition takes the place of GLib's own, so that the leak check does not report those tables. */
#include <glib.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define CHECKS_LEAKS
#endif
#endif

#if defined(CHECKS_LEAKS) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/lsan_interface.h>

const gchar *g_intern_string(const gchar *string) {
  __lsan_disable();
  GQuark quark = g_quark_from_string(string);
  __lsan_enable();
  return g_quark_to_string(quark);
}
#endif
