/* No step here replaces a file, so processes that exit at the same instant need no lock, which
 * network file systems may not have. */
#include "placement.h"

#include "sigsafe/process.h"
#include "sigsafe/store.h"
#include "sigsafe/text.h"
#include "sigsafe/warn.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* How far another host's clock may be ahead. A profile from beyond that is an old one. */
static const int64_t CLOCK_SKEW_NS = INT64_C(60000000000);

/* Not on the stack: any thread may call exit(), however little stack it has. */
static char here[PATH_MAX], path[PATH_MAX], plain[PATH_MAX], aside[PATH_MAX];

static long move_unless_taken(const char *from, const char *to) {
  long result = SYS(renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
  if (result != -EINVAL && result != -ENOSYS)
    return result;
  result = SYS(linkat, AT_FDCWD, from, AT_FDCWD, to, 0);
  if (result == 0)
    unlink(from);
  return result;
}

/* Leaves the profile at `path`. From another file system, or from memory, it is copied. */
static long bring_to(const char *directory, bool on_disk) {
  if (on_disk && strcmp(directory, settings.directory) == 0) {
    memcpy(path, store.path, sizeof path);
    return 0;
  }
  process_file_name(path, directory, random_number());
  if (on_disk && move_unless_taken(store.path, path) == 0)
    return 0;
  long result = store_copy(path);
  if (result == 0 && store.path[0] && unlink(store.path) != 0 && errno != ENOENT) {
    result = -errno;
    unlink(path); /* two copies would be summed */
  }
  return result;
}

static bool ran_beside_us(const char *profile) {
  BmonProcess other;
  return store_peek(profile, &other) && other.latest_ns >= process.start_ns &&
         other.start_ns <= clock_ns(CLOCK_REALTIME) + CLOCK_SKEW_NS;
}

/* The old bmon.out is first moved aside, and judged there again: it may have been replaced since
 * we looked, and then it just keeps its new, unique name. */
static const char *clear_plain_name(const char *directory) {
  struct stat old;
  if (lstat(plain, &old) != 0)
    return NULL;
  if (!S_ISREG(old.st_mode))
    return S_ISLNK(old.st_mode) ? "it is a symbolic link" : "it is not a regular file";
  if (ran_beside_us(plain))
    return NULL;
  process_file_name(aside, directory, random_number());
  long result = move_unless_taken(plain, aside);
  if (result == 0 && !ran_beside_us(aside))
    unlink(aside);
  return result == 0 || result == -ENOENT ? NULL : describe(result);
}

static void take_plain_name(const char *directory) {
  append(plain, sizeof plain, directory);
  append(plain, sizeof plain, "/" BMON_FILE_NAME);
  const char *obstacle = clear_plain_name(directory);
  long result = obstacle ? 0 : move_unless_taken(path, plain);
  if (result < 0 && result != -EEXIST)
    obstacle = describe(result);
  if (obstacle)
    WARN(ABOUT_RECORDING, "cannot replace ", plain, ": ", obstacle, "; the profile is ", path);
}

/* The program may have deleted our file, or given up the right to open it. */
static bool finish_file(bool quiet) {
  if (!store.path[0])
    return false;
  return quiet ? store_trim() == 0 : access(store.path, F_OK) == 0;
}

void place_profile(bool quiet) {
  bool on_disk = finish_file(quiet);
  if (settings.collecting)
    return;
  const char *directory = settings.directory;
  long failure = 0;
  if (!settings.directory_chosen) {
    failure = getcwd(here, sizeof here) ? 0 : -errno;
    directory = failure ? "the current directory" : here;
  }
  if (!failure)
    failure = bring_to(directory, on_disk);
  if (failure && bring_to(settings.directory, on_disk) != 0) {
    bool kept = store.path[0] && access(store.path, F_OK) == 0;
    WARN(ABOUT_RECORDING, "cannot write a profile in ", directory, ": ", describe(failure),
         kept ? "; it is " : "; set BPROFDIR to a directory that has room and can be written",
         kept ? store.path : "");
    return;
  }
  if (process.flags & BMON_PROCESS_FIRST)
    take_plain_name(failure ? settings.directory : directory);
  if (failure)
    WARN(ABOUT_RECORDING, "cannot write a profile in ", directory, ": ", describe(failure),
         "; it is in ", settings.directory);
}
