#include "record/collection.h"

#include "base/errors.h"
#include "base/notes.h"
#include "base/output.h"
#include "bmon_format.h"
#include "read/bmon.h"
#include "read/bmon_files.h"
#include "record/clock.h"
#include "transform/merge.h"
#include "write/exports.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

/* Begins the names of the files by which libbmon gives each warning once in a run. */
#define WARNING_MARK ".warned-"

/* How far another host's clock may be ahead. A profile from beyond that is an old one. */
#define MAX_CLOCK_SKEW_NS (60 * SECOND_NS)

Collection *collection_create(GError **error) {
  const char *chosen = g_getenv("BPROFDIR");
  const char *destination = chosen && *chosen ? chosen : ".";
  char *place = realpath(destination, NULL);
  g_autofree char *directory = place ? g_strconcat(place, "/" COLLECT_PREFIX "XXXXXX", NULL) : NULL;
  free(place);
  if (!directory || !g_mkdtemp_full(directory, 0777)) {
    fail(error, "cannot write a profile in %s: %s; set BPROFDIR to a writable directory",
         destination == chosen ? chosen : "the current directory", g_strerror(errno));
    return NULL;
  }
  Collection *collection = g_new(Collection, 1);
  *collection = (Collection){.destination = g_strdup(destination),
                             .directory = g_steal_pointer(&directory),
                             .start_ns = clock_ns(CLOCK_REALTIME)};
  return collection;
}

void collection_free(Collection *collection) {
  g_free(collection->destination);
  g_free(collection->directory);
  g_free(collection);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *position) {
  remove(path);
  return 0;
}

void collection_remove(const Collection *collection) {
  enum { OPEN_DIRECTORIES = 4 };
  nftw(collection->directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool collection_has_warning(const Collection *collection) {
  g_autoptr(GDir) listing = g_dir_open(collection->directory, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));)
    if (g_str_has_prefix(name, WARNING_MARK))
      return true;
  return false;
}

double collection_cpu_ns(const Collection *collection) {
  g_autoptr(GPtrArray) files = run_files_new();
  run_files_scan(files, collection->directory, NULL, NULL);
  double sum = 0;
  for (guint i = 0; i < files->len; i++)
    sum += ((RunFile *)files->pdata[i])->cpu_ns;
  return sum;
}

static int earlier_first(const void *left, const void *right) {
  const RunFile *a = *(RunFile *const *)left, *b = *(RunFile *const *)right;
  return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static bool merge_file(Profile *run, const char *path, bool is_wall, GError **error) {
  g_autoptr(Input) input = input_open(path, error);
  g_autoptr(Profile) part = profile_new();
  return input && read_bmon_part(input, is_wall, part, error) &&
         merge_profile(run, part, MERGE_KEEP_THREADS, error);
}

Profile *collection_merge(const Collection *collection, bool is_wall, GError **error) {
  g_autoptr(GPtrArray) files = run_files_new();
  if (!run_files_scan(files, collection->directory, NULL, NULL)) {
    fail(error,
         "the command removed %s, where its profile was being collected; "
         "set BPROFDIR to a directory that it leaves alone",
         collection->directory);
    return NULL;
  }
  run_files_drop_copies(files);
  g_ptr_array_sort(files, earlier_first);
  Profile *run = profile_new();
  for (guint i = 0; i < files->len; i++) {
    const RunFile *file = files->pdata[i];
    g_autoptr(GError) fault = NULL;
    note_progress("merging", i, files->len);
    /* A file with no process is that of one killed as it started, and holds no time. */
    if (!file->error && !merge_file(run, file->path, is_wall, &fault))
      note_warning("one process is missing from the profile: %s", fault->message);
  }
  uint64_t run_id = (uint64_t)g_random_int() << 32 | g_random_int();
  for (Id id = 0; id < run->processes->len; id++) {
    profile_process(run, id)->run_id = run_id;
    profile_process(run, id)->is_first = id == 0;
  }
  return run;
}

static char *destination_path(const Collection *collection, const char *name) {
  const char *directory = collection->destination;
  return g_str_equal(directory, ".") ? g_strdup(name) : g_build_filename(directory, name, NULL);
}

static char *unique_path(const Collection *collection) {
  g_autofree char *name =
      g_strdup_printf(BMON_FILE_NAME ".%s-%d-%08x", g_get_host_name(), getpid(), g_random_int());
  return destination_path(collection, g_strdelimit(name, "/", '_'));
}

static bool overlapped(const Collection *collection, const char *path) {
  g_autoptr(RunFile) file = run_file_examine(path, NULL);
  return !file->error && file->latest_ns >= collection->start_ns &&
         file->start_ns <= clock_ns(CLOCK_REALTIME) + MAX_CLOCK_SKEW_NS;
}

/* Another run may publish between our look and our act. So the old file is first moved aside, and
 * is removed only if what was moved proves to be old too. */
static void remove_earlier_run(const Collection *collection, const char *path) {
  g_autofree char *aside = unique_path(collection);
  struct stat status;
  if (lstat(path, &status) != 0)
    return;
  if (!S_ISREG(status.st_mode))
    note_warning("%s is not a regular file, so the profile gets another name; remove it", path);
  else if (!overlapped(collection, path) && rename(path, aside) == 0 &&
           !overlapped(collection, aside))
    unlink(aside);
}

static bool rename_unless_taken(const char *from, const char *to) {
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
    return true;
  /* Network file systems lack that flag. */
  if (errno == EEXIST || link(from, to) != 0)
    return false;
  unlink(from);
  return true;
}

char *collection_publish(const Collection *collection, const Profile *run, GError **error) {
  g_autofree char *unique = unique_path(collection);
  g_autofree char *plain = destination_path(collection, BMON_FILE_NAME);
  g_autoptr(Output) output = output_open(unique, error);
  if (!output || !write_bmon(run, output_stream(output), error) || !output_publish(output, error))
    return NULL;
  remove_earlier_run(collection, plain);
  return rename_unless_taken(unique, plain) ? g_steal_pointer(&plain) : g_steal_pointer(&unique);
}
