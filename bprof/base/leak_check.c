/* GLib abandons its table of interned strings on purpose each time that it grows. Under ASan these
 * definitions take the place of GLib's own, so that the leak check has no such table to report. */
#include <glib.h>
#include <stdio.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define CHECKS_LEAKS
#endif
#endif

#if defined(CHECKS_LEAKS) || defined(__SANITIZE_ADDRESS__)
const gchar *g_intern_string(const gchar *string) {
  static GStringChunk *strings;
  static GMutex mutex;
  g_mutex_lock(&mutex);
  strings = strings ?: g_string_chunk_new(BUFSIZ);
  const char *interned = string ? g_string_chunk_insert_const(strings, string) : NULL;
  g_mutex_unlock(&mutex);
  return interned;
}

const gchar *g_intern_static_string(const gchar *string) {
  return g_intern_string(string);
}
#endif
