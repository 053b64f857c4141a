#include "elf/kept_copies.h"

#include "base/intern.h"
#include "base/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT_SECONDS = 30 * 24 * 3600, PLACE_COUNT = 2 };

static char *directory_at(int place) {
  return place == 0 ? g_build_filename(g_get_user_cache_dir(), "bprof", NULL)
                    : g_strdup_printf("%s/bprof-cache-%u", g_get_tmp_dir(), getuid());
}

/* Anyone may have made a directory in /tmp. */
static bool is_ours(const char *directory) {
  struct stat status;
  return lstat(directory, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == getuid();
}

static char *copy_path(const char *directory, const Module *module, KeptKind kind) {
  const char *ending = kind == KEPT_BINARY ? "" : ".debug";
  if (module->build_id)
    return g_strdup_printf("%s/%s%s", directory, module->build_id, ending);
  return g_strdup_printf("%s/%" PRIx64 "-%" PRIx64 "%s", directory, module->file_size,
                         module->code_hash ? module->code_hash : (uint64_t)module->mtime_ns,
                         ending);
}

void add_kept_paths(GPtrArray *paths, const Module *module, KeptKind kind) {
  for (int place = 0; place < PLACE_COUNT; place++) {
    g_autofree char *directory = directory_at(place);
    if (is_ours(directory))
      g_ptr_array_add(paths, copy_path(directory, module, kind));
  }
}

static void remove_old_copies(const char *directory) {
  g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(directory, name, NULL);
    struct stat status;
    if (lstat(path, &status) == 0 && time(NULL) - status.st_ctime > KEPT_SECONDS)
      unlink(path);
  }
}

/* The copy keeps the time of its original, which may be all that identifies the build. Returns 0,
 * or the errno of the failure. */
static int copy_file(const ElfFile *file, const char *path) {
  g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
  int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0600);
  if (fd < 0)
    return errno;
  errno = EIO;
  off_t done = 0;
  while ((uint64_t)done < file->size &&
         sendfile(fd, file->descriptor, &done, file->size - done) > 0)
    continue;
  struct stat status;
  bool is_copied = (uint64_t)done == file->size && fstat(file->descriptor, &status) == 0 &&
                   futimens(fd, (struct timespec[]){status.st_atim, status.st_mtim}) == 0 &&
                   rename(temporary, path) == 0;
  int cause = is_copied ? 0 : errno;
  close(fd);
  if (!is_copied)
    unlink(temporary);
  return cause;
}

const char *keep_copy(const ElfFile *file, const Module *module, KeptKind kind) {
  int cause = 0;
  for (int place = 0; place < PLACE_COUNT; place++) {
    g_autofree char *directory = directory_at(place);
    g_autofree char *path = copy_path(directory, module, kind);
    g_mkdir_with_parents(directory, 0700);
    cause = is_ours(directory) ? copy_file(file, path) : EACCES;
    if (cause == 0) {
      remove_old_copies(directory);
      return intern(directory);
    }
  }
  note_warning("%s is not at that path as it ran, and no copy could be kept: %s; "
               "set XDG_CACHE_HOME to a writable directory",
               module->path, g_strerror(cause));
  return NULL;
}
