/* Where a recording goes, and its writing as bmon.out. */
#ifndef BPROF_RECORD_PUBLISH_H
#define BPROF_RECORD_PUBLISH_H

#include "model/profile.h"

#include <limits.h>

typedef struct {
  const char *directory; /* as the user would write it */
  char absolute[PATH_MAX];
  int64_t start_ns; /* of the recording, since the Unix epoch */
} ProfileHome;

/* BPROFDIR or the current directory, if it is writable. Nothing is put in it yet. */
bool home_find(ProfileHome *home, GError **error);

/* Always fails: says that nothing can be written there, for this errno. */
bool home_refuse(const ProfileHome *home, int cause, GError **error);

void mark_as_one_run(Profile *run);

/* Writes the profile as bmon.out, or beside a bmon.out that overlapped it. Returns the path. */
char *publish_run(const ProfileHome *home, Profile *run, GError **error);

#endif
