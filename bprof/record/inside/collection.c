#include "record/inside/collection.h"

#include "base/errors.h"
#include "read/unfinished.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A run in an unusual place has a link of this name, by which others find it. */
static char *signpost_to(const char *directory) {
  g_autofree char *name = g_path_get_basename(directory);
  return g_strconcat(COMMON_TEMPORARY_DIRECTORY "/", name, ".link", NULL);
}

static void remove_run(const char *directory) {
  /* A process that still runs may add a file meanwhile. */
  enum { ATTEMPTS = 3 };
  for (int i = 0; i < ATTEMPTS && rmdir(directory) != 0 && errno != ENOENT; i++) {
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
      g_autofree char *path = g_build_filename(directory, name, NULL);
      remove(path);
    }
  }
  g_autofree char *signpost = signpost_to(directory);
  unlink(signpost);
}

static Collection *create_in(const char *place, const char *prefix, GError **error) {
  g_autofree char *directory = g_strconcat(place, "/", prefix, "XXXXXX", NULL);
  if (!g_mkdtemp(directory)) {
    fail(error, "%s", g_strerror(errno));
    return NULL;
  }
  Roll *roll = roll_create(directory, error);
  if (!roll) {
    remove_run(directory);
    return NULL;
  }
  g_autofree char *signpost = signpost_to(directory);
  if (!g_str_equal(place, COMMON_TEMPORARY_DIRECTORY) && symlink(directory, signpost) != 0)
    errno = 0; /* the run is then found only with our TMPDIR */
  return g_memdup2(&(Collection){g_steal_pointer(&directory), roll}, sizeof(Collection));
}

static bool lies_in(const char *path, const char *directory) {
  size_t length = strlen(directory);
  return g_str_has_prefix(path, directory) && (path[length] == '/' || !path[length]);
}

static bool is_nearly_full(const char *place) {
  enum { AMPLE_ROOM = 64 << 20 };
  struct statvfs disk;
  return statvfs(place, &disk) == 0 && disk.f_blocks > 0 &&
         disk.f_bavail * disk.f_frsize < AMPLE_ROOM;
}

/* Losing samples is bad, and being seen by the command in its own directory is worse. */
static int drawbacks(const char *place, const char *here) {
  return 2 * lies_in(place, here) + is_nearly_full(place);
}

/* The sort is stable. */
static int fewer_drawbacks_first(const void *left, const void *right, void *here) {
  return drawbacks(*(char *const *)left, here) - drawbacks(*(char *const *)right, here);
}

Collection *collection_create(const ProfileHome *home, GError **error) {
  g_autoptr(GPtrArray) places = unfinished_places(home->absolute);
  g_autofree char *prefix = unfinished_prefix(home->absolute);
  char here[PATH_MAX];
  if (getcwd(here, sizeof here))
    g_ptr_array_sort_with_data(places, fewer_drawbacks_first, here);
  g_autoptr(GError) first_failure = NULL;
  for (guint i = 0; i < places->len; i++) {
    Collection *collection = create_in(places->pdata[i], prefix, i ? NULL : &first_failure);
    if (collection)
      return collection;
  }
  if (first_failure)
    fail(error, "cannot keep the run's files in %s: %s; set TMPDIR to a directory with room",
         (char *)places->pdata[0], first_failure->message);
  else
    home_refuse(home, ENOENT, error);
  return NULL;
}

void collection_free(Collection *collection) {
  roll_free(collection->roll);
  g_free(collection->directory);
  g_free(collection);
}

void collection_remove(const Collection *collection) {
  remove_run(collection->directory);
}

void collection_remove_abandoned(const ProfileHome *home) {
  g_autoptr(GPtrArray) runs = unfinished_runs(home->absolute);
  for (guint i = 0; i < runs->len; i++) {
    struct stat status;
    if (lstat(runs->pdata[i], &status) == 0 && status.st_uid == geteuid() &&
        roll_was_over_by(runs->pdata[i], home->start_ns))
      remove_run(runs->pdata[i]);
  }
}
