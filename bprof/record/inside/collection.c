#include "record/inside/collection.h"

#include "base/errors.h"
#include "base/notes.h"
#include "bmon_format.h"
#include "read/bmon.h"
#include "read/bmon_files.h"
#include "read/bmon_records.h"
#include "transform/merge.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

/* Begins the names of the files by which libbmon gives each warning once in a run. */
#define WARNING_MARK ".warned-"

Collection *collection_create(const Destination *destination, GError **error) {
  g_autofree char *directory =
      g_strconcat(destination->absolute, "/" COLLECT_PREFIX "XXXXXX", NULL);
  if (!g_mkdtemp_full(directory, 0777)) {
    destination_refuse(destination, errno, error);
    return NULL;
  }
  Collection *collection = g_new(Collection, 1);
  *collection = (Collection){.directory = g_steal_pointer(&directory)};
  return collection;
}

void collection_free(Collection *collection) {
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

bool collection_has_paused(const Collection *collection, pid_t pid) {
  g_autofree char *infix = g_strdup_printf("-%d-", pid);
  g_autoptr(GDir) listing = g_dir_open(collection->directory, 0, NULL);
  BmonProcess latest = {0};
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(collection->directory, name, NULL);
    g_autoptr(Input) input = strstr(name, infix) ? open_live_file(path, NULL) : NULL;
    Records records;
    if (input && records_start(&records, input, NULL) && records_next(&records, NULL) &&
        records.record.kind == BMON_PROCESS && records.process.start_ns > latest.start_ns)
      latest = records.process;
  }
  return latest.flags & BMON_PROCESS_PAUSED;
}

static int earlier_first(const void *left, const void *right) {
  const RunFile *a = *(RunFile *const *)left, *b = *(RunFile *const *)right;
  return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static bool merge_file(Profile *run, const char *path, GError **error) {
  g_autoptr(Input) input = input_open(path, error);
  g_autoptr(Profile) part = profile_new();
  return input && read_bmon_part(input, false, part, error) &&
         merge_profile(run, part, MERGE_KEEP_THREADS, error);
}

bool collection_merge(const Collection *collection, Profile *run, GError **error) {
  g_autoptr(GPtrArray) files = run_files_new();
  if (!run_files_scan(files, collection->directory, NULL, NULL)) {
    fail(error,
         "the command removed %s, where its profile was being collected; "
         "set BPROFDIR to a directory that it leaves alone",
         collection->directory);
    return false;
  }
  run_files_drop_copies(files);
  g_ptr_array_sort(files, earlier_first);
  for (guint i = 0; i < files->len; i++) {
    const RunFile *file = files->pdata[i];
    g_autoptr(GError) fault = NULL;
    note_progress("merging", i, files->len);
    /* A file with no process is that of one killed as it started, and holds no time. */
    if (!file->error && !merge_file(run, file->path, &fault))
      note_warning("one process is missing from the profile: %s", fault->message);
  }
  return true;
}
