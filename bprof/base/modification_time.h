/* A file's time in the form that Module and File keep. */
#ifndef BPROF_BASE_MODIFICATION_TIME_H
#define BPROF_BASE_MODIFICATION_TIME_H

#include <glib.h>
#include <stdint.h>
#include <sys/stat.h>

static inline int64_t modification_ns(const struct stat *status) {
  const int64_t ns_per_second = 1000000000, last_second = INT64_MAX / ns_per_second - 1;
  return CLAMP(status->st_mtim.tv_sec, 0, last_second) * ns_per_second + status->st_mtim.tv_nsec;
}

#endif
