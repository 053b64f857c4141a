#include "base/text.h"

#include <stdbool.h>

#define ELLIPSIS "..."

/* Format characters include those that reverse the direction of the text around them. */
static bool is_control(gunichar character) {
  GUnicodeType type = g_unichar_type(character);
  return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
         type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *text_printable(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *printable = g_string_new(NULL);
  for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
    gunichar character = g_utf8_get_char(at);
    if (character == '\t')
      g_string_append_c(printable, ' ');
    else if (is_control(character))
      g_string_append_printf(printable, character <= 0xff ? "\\x%02x" : "\\u%04x", character);
    else
      g_string_append_unichar(printable, character);
  }
  return g_string_free(printable, FALSE);
}

static size_t character_width(const char *at) {
  gunichar character = g_utf8_get_char(at);
  return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

size_t text_width(const char *printable) {
  size_t width = 0;
  for (const char *at = printable; *at; at = g_utf8_next_char(at))
    width += character_width(at);
  return width;
}

char *text_shorten(const char *printable, size_t width, TextKeep keep) {
  size_t remaining = text_width(printable);
  if (remaining <= width)
    return g_strdup(printable);
  size_t room = width - MIN(width, strlen(ELLIPSIS));
  const char *at = printable;
  if (keep == KEEP_END) {
    for (; remaining > room; at = g_utf8_next_char(at))
      remaining -= character_width(at);
    return g_strconcat(ELLIPSIS, at, NULL);
  }
  for (; character_width(at) <= room; at = g_utf8_next_char(at))
    room -= character_width(at);
  return g_strdup_printf("%.*s" ELLIPSIS, (int)(at - printable), printable);
}
