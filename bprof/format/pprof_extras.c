#include "format/pprof_extras.h"

#define REMARK_PREFIX "#bprof.remark "

char *remark_format(const char *const *words) {
  GString *comment = g_string_new(REMARK_PREFIX);
  for (; *words; words++) {
    g_string_append_uri_escaped(comment, *words, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH, TRUE);
    if (words[1])
      g_string_append_c(comment, ' ');
  }
  return g_string_free(comment, FALSE);
}

GStrv remark_parse(const char *comment) {
  enum { MAX_WORDS = 16 };
  if (!g_str_has_prefix(comment, REMARK_PREFIX))
    return NULL;
  GStrv words = g_strsplit(comment + strlen(REMARK_PREFIX), " ", MAX_WORDS);
  for (char **word = words; *word; word++) {
    char *plain = g_uri_unescape_string(*word, NULL);
    if (plain) {
      g_free(*word);
      *word = plain;
    }
  }
  return words;
}
