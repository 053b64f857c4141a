/* Users' text on its way into the page. */
#ifndef BPROF_WEB_PRINTABLE_H
#define BPROF_WEB_PRINTABLE_H

#include "base/text.h"

#include <jansson.h>

/* Written as the text views write it. NULL gives an empty string. */
static inline json_t *printable_json(const char *text) {
  g_autofree char *printable = text_printable(text ? text : "");
  return json_string(printable);
}

#endif
