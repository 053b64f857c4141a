/* Which frames share a row in the views by line. All functions on one source line do. Code with no
 * line has a row for each function, and nameless code one for each address. */
#ifndef BPROF_ANALYZE_LINE_KEY_H
#define BPROF_ANALYZE_LINE_KEY_H

#include "model/profile.h"

typedef struct {
  Id file; /* or NO_ID */
  uint32_t line;
  Id function;      /* NO_ID where there is a line */
  const char *name; /* interned, of nameless code that has an address; else NULL */
} LineKey;

LineKey line_key_of(const Profile *profile, Id location, const Frame *frame);
guint line_key_hash(const void *key);
gboolean line_key_equal(const void *left, const void *right);

/* The name of a frame's function or, for nameless code, its module and offset. `location` may be
 * NO_ID. The result is interned. */
const char *code_name(const Profile *profile, Id function, Id location);

#endif
