/* Matches the lines of two versions of a file. */
#ifndef BPROF_SOURCE_ALIGN_H
#define BPROF_SOURCE_ALIGN_H

#include <glib.h>
#include <stdint.h>

typedef struct {
  const uint32_t *hashes;
  uint32_t count;
} Lines;

/* An array of uint32_t: for each old line its new number, from 1, or 0 if it is gone. Moved blocks
 * are followed, and a line that was rewritten in place matches its replacement. Linear time. */
GArray *align_lines(Lines old, Lines now);

#endif
