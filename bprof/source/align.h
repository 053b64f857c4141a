/* Matches the lines of two versions of a file. */
#ifndef BPROF_SOURCE_ALIGN_H
#define BPROF_SOURCE_ALIGN_H

#include <glib.h>
#include <stdint.h>

/* In a line's hash, these bits depend on its first few characters alone. */
enum { LINE_START_BITS = 0x3ff };

typedef struct {
  const uint32_t *hashes;
  uint32_t count;
} Lines;

/* An array of uint32_t: for each old line its new number, from 1, or 0 if it is gone. Moved blocks
 * are followed, and a rewritten line matches a replacement that starts alike or fills its place.
 * Linear time. */
GArray *align_lines(Lines old, Lines now);

#endif
