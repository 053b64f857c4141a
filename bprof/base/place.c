#include "base/place.h"

#include "base/intern.h"

#include <glib.h>
#include <stdlib.h>

bool place_parse(const char *text, Place *place) {
  const char *colon = strrchr(text, ':');
  guint64 line;
  if (!colon || colon == text || colon[-1] == ':' ||
      !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))
    return false;
  g_autofree char *path = g_strndup(text, colon - text);
  g_autofree char *real_path = realpath(path, NULL);
  *place = (Place){intern(path), intern(real_path), line};
  return true;
}

bool place_is_in(const Place *place, const char *path) {
  size_t rest = strlen(path) - strlen(place->path);
  return g_strcmp0(path, place->real_path) == 0 ||
         (g_str_has_suffix(path, place->path) && (rest == 0 || path[rest - 1] == '/'));
}
