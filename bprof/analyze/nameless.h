/* The shown metric by the functions that unwind data delimits in code with no symbols. */
#ifndef BPROF_ANALYZE_NAMELESS_H
#define BPROF_ANALYZE_NAMELESS_H

#include "analyze/tally.h"

typedef struct {
  const char *name; /* interned, such as "libz.so.1+0x4a30" */
  Id module;
  uint64_t start;
  Tally self, inclusive;
} NamelessFunction;

/* An array of NamelessFunction, the heaviest first. */
GArray *nameless_functions(const Profile *profile);

#endif
