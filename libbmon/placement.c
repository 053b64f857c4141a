#include "placement.h"

#include "plain_name.h"
#include "sigsafe/append.h"
#include "sigsafe/process.h"
#include "sigsafe/store.h"
#include "sigsafe/warn.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

/* Not on the stack: any thread may call exit(), however little stack it has. */
static char here[PATH_MAX], path[PATH_MAX], plain[PATH_MAX], aside[PATH_MAX];

/* Leaves the profile at `path`. From another file system, or from memory, it is copied. */
static long bring_to(const char *directory, bool on_disk) {
  if (on_disk && strcmp(directory, settings.directory) == 0) {
    memcpy(path, store->path, sizeof path);
    return 0;
  }
  process_file_name(path, directory);
  long result = on_disk ? move_unless_taken(store->path, path) : -ENOENT;
  if (result == 0 || store_has_guests()) /* these would go on writing to the original */
    return result;
  result = store_copy(path);
  if (result == 0 && !store->is_in_memory && unlink(store->path) != 0 && errno != ENOENT) {
    result = -errno;
    unlink(path); /* two copies would be summed */
  }
  return result;
}

static void name_plainly(const char *directory) {
  append(plain, sizeof plain, directory);
  append(plain, sizeof plain, "/" BMON_FILE_NAME);
  process_file_name(aside, directory);
  const char *obstacle = NULL;
  take_plain_name(&(Renaming){path, plain, aside, process.start_ns}, &obstacle);
  if (obstacle)
    WARN(ABOUT_RECORDING, "cannot replace ", plain, ": ", obstacle, "; the profile is ", path);
}

/* Whether the file is at hand. The program may have deleted it. */
static bool finish_file(bool quiet) {
  if (store->is_in_memory)
    return false;
  return quiet && !store_has_guests() ? store_trim() == 0 : access(store->path, F_OK) == 0;
}

static void place_own_file(bool on_disk) {
  const char *directory = settings.directory;
  long failure = 0;
  if (!settings.directory_chosen) {
    failure = getcwd(here, sizeof here) ? 0 : -errno;
    directory = failure ? "the current directory" : here;
  }
  if (!failure)
    failure = bring_to(directory, on_disk);
  if (failure && bring_to(settings.directory, on_disk) != 0) {
    bool kept = !store->is_in_memory && access(store->path, F_OK) == 0;
    WARN(ABOUT_RECORDING, "cannot write a profile in ", directory, ": ", describe(failure),
         kept ? "; it is " : "; set BPROFDIR to a directory that has room and can be written",
         kept ? store->path : "");
    return;
  }
  if (process.flags & BMON_PROCESS_FIRST)
    name_plainly(failure ? settings.directory : directory);
  if (failure)
    WARN(ABOUT_RECORDING, "cannot write a profile in ", directory, ": ", describe(failure),
         "; it is in ", settings.directory);
}

/* A file that is out of the process's reach, after a change of user or root directory, is whole
 * where it lies. */
static void finish_and_place(bool quiet) {
  bool on_disk = finish_file(quiet);
  if (settings.collecting)
    return;
  if (on_disk || !store_is_lasting())
    place_own_file(on_disk);
  else if (process.flags & BMON_PROCESS_FIRST)
    WARN(ABOUT_RECORDING, "cannot rename the profile after a change of user or root directory",
         "; it is ", store->path);
}

void place_profile(bool quiet) {
  if (!store_is_own() || store_roll())
    return;
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  finish_and_place(quiet);
  pthread_setcancelstate(cancel_state, NULL);
}
