/* Reads the text that `perf script` prints. */
#ifndef BPROF_READ_PERF_H
#define BPROF_READ_PERF_H

#include "base/input.h"
#include "model/profile.h"
#include "read/perf_line.h"

/* Which columns a file has. No single line tells that for sure. */
typedef struct {
  PerfHeaderKind header;
  bool frames_name_modules;
  bool has_gaps; /* blank lines follow its stacks */
} PerfLayout;

/* Fills a new profile. */
bool read_perf(Input *input, const PerfLayout *layout, Profile *profile, GError **error);

#endif
