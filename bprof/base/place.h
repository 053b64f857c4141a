/* FILE:LINE, as a user types it. */
#ifndef BPROF_BASE_PLACE_H
#define BPROF_BASE_PLACE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char *path;      /* interned, as are both */
  const char *real_path; /* where that leads from the current directory, or NULL */
  uint32_t line;
} Place;

/* False for any other text, such as "Matrix::get" or "a|b". */
bool place_parse(const char *text, Place *place);

/* Whether `path` is the place's file, or ends in its name and directories. */
bool place_is_in(const Place *place, const char *path);

#endif
