/* Users' text (names, paths, source lines) on its way to a screen. The caller frees each result. */
#ifndef BPROF_BASE_TEXT_H
#define BPROF_BASE_TEXT_H

#include <glib.h>

/* Valid UTF-8 on one line: a tab becomes a space, and other controls become escapes like \x1b. */
char *text_printable(const char *text);

/* The terminal columns that printable text takes. */
size_t text_width(const char *printable);

typedef enum { KEEP_START, KEEP_END } TextKeep;

/* Printable text cut to `width` columns, with "..." in place of the rest. */
char *text_shorten(const char *printable, size_t width, TextKeep keep);

/* For English plurals: "" for 1, else "s". */
static inline const char *plural(double count) {
  return count == 1 ? "" : "s";
}

#endif
