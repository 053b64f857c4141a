#include "read/runs.h"

#include "base/errors.h"
#include "base/notes.h"
#include "base/text.h"
#include "bmon_format.h"
#include "read/bmon_files.h"

typedef struct {
  uint64_t id;
  int64_t start_ns, latest_ns;
  const RunFile *file; /* the first by name */
  bool has_program, has_first, has_ended;
} Run;

/* By run id. */
static GHashTable *group_runs(const GPtrArray *files) {
  GHashTable *runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
  for (guint i = 0; i < files->len; i++) {
    const RunFile *file = files->pdata[i];
    if (file->error)
      continue;
    Run *run = g_hash_table_lookup(runs, &file->run_id);
    if (!run) {
      run = g_new(Run, 1);
      *run = (Run){.id = file->run_id, .start_ns = file->start_ns, .file = file};
      g_hash_table_insert(runs, &run->id, run);
    }
    run->start_ns = MIN(run->start_ns, file->start_ns);
    run->latest_ns = MAX(run->latest_ns, file->latest_ns);
    run->has_program |= file->has_program;
    run->has_first |= file->has_first || file->is_collected;
    run->has_ended |= file->has_ended && !file->is_collected;
  }
  return runs;
}

/* The program's run that began last, or NULL. */
static const Run *newest_run(GHashTable *runs) {
  const Run *newest = NULL, *run;
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, runs);
  while (g_hash_table_iter_next(&iterator, NULL, (void **)&run))
    if (run->has_program && (!newest || run->start_ns > newest->start_ns))
      newest = run;
  return newest;
}

static guint count_overlapping(GHashTable *runs, const Run *newest) {
  guint count = 0;
  const Run *run;
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, runs);
  while (g_hash_table_iter_next(&iterator, NULL, (void **)&run))
    count += run != newest && run->has_program && run->latest_ns >= newest->start_ns;
  return count;
}

static bool has_plain_name(const RunFile *file) {
  return g_str_equal(file->path, BMON_FILE_NAME) ||
         g_str_has_suffix(file->path, "/" BMON_FILE_NAME);
}

static const RunFile *plain_file(const GPtrArray *files) {
  for (guint i = 0; i < files->len; i++)
    if (has_plain_name(files->pdata[i]))
      return files->pdata[i];
  return NULL;
}

/* Where no file is of this build: the one whose refusal will tell the user most, or NULL. */
static const RunFile *nearest_miss(const GPtrArray *files) {
  const RunFile *plain = plain_file(files), *nearest = NULL;
  if (plain)
    return plain;
  for (guint i = 0; i < files->len; i++) {
    const RunFile *file = files->pdata[i];
    if ((file->has_namesake || file->error) && (!nearest || file->start_ns > nearest->start_ns))
      nearest = file;
  }
  return nearest;
}

static GPtrArray *only(const RunFile *file) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(paths, g_strdup(file->path));
  return paths;
}

static GPtrArray *without_a_match(const GPtrArray *files, const char *place, const Module *program,
                                  GError **error) {
  const RunFile *nearest = nearest_miss(files);
  if (nearest)
    return only(nearest);
  const char *name = program ? program->path : "the program";
  if (files->len > 0)
    fail(error, "no " BMON_FILE_NAME " file in %s is a profile of %s; run it first", place, name);
  else
    fail(error,
         "there is no " BMON_FILE_NAME " in %s; link %s with -lbmon and run it, "
         "or run it under bprof --record",
         place, name);
  return NULL;
}

static void warn_of_unreadable(const GPtrArray *files, int64_t since_ns) {
  const RunFile *first = NULL;
  guint count = 0;
  for (guint i = 0; i < files->len; i++) {
    const RunFile *file = files->pdata[i];
    if (file->error && file->latest_ns >= since_ns && count++ == 0)
      first = file;
  }
  if (first)
    note_warning("left out %u file%s that cannot be read: %s", count, plural(count),
                 first->error->message);
}

static const char *describe_place(const char *directory) {
  return g_str_equal(directory, ".") ? "the current directory" : directory;
}

static void warn_of_overlaps(GHashTable *runs, const Run *newest, const Module *program,
                             const char *searched) {
  guint count = count_overlapping(runs, newest);
  g_autofree char *directory =
      newest->file->is_collected ? g_strdup(searched) : g_path_get_dirname(newest->file->path);
  if (count > 0)
    note_warning("%u other run%s overlapped the newest one, which alone is shown; "
                 "to sum all the runs in %s, name it: bprof %s %s",
                 count, plural(count), describe_place(directory), program ? program->path : "-i",
                 directory);
}

static GPtrArray *files_of_run(const GPtrArray *files, const Run *run) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < files->len; i++) {
    const RunFile *file = files->pdata[i];
    if (!file->error && file->run_id == run->id)
      g_ptr_array_add(paths, g_strdup(file->path));
  }
  return paths;
}

static void announce(const Run *run, guint file_count) {
  guint more = file_count - 1;
  g_autofree char *others = g_strdup_printf(" and %u more file%s", more, plural(more));
  if (more > 0 || !has_plain_name(run->file))
    note_info("the newest run%s is in %s%s",
              run->has_ended ? "" : ", which was killed, called _exit or still runs,",
              run->file->path, more ? others : "");
  if (!run->has_first)
    note_warning("the run in %s lacks its first process, whose " BMON_FILE_NAME " was replaced or "
                 "lies elsewhere; run it again, with BPROFDIR set or under bprof --record",
                 run->file->path);
}

static void drop_resampled(GPtrArray *files) {
  guint before = files->len;
  run_files_drop_resampled(files);
  guint count = before - files->len;
  if (count > 0)
    note_info("left out %u file%s that libbmon wrote for processes which were recorded from "
              "outside too; name such a file to read it",
              count, plural(count));
}

GPtrArray *find_newest_run(const Module *program, GError **error) {
  const char *chosen = g_getenv("BPROFDIR");
  const char *directory = chosen && *chosen ? chosen : ".";
  g_autoptr(GPtrArray) files = run_files_new();
  run_files_scan(files, directory, program, NULL);
  if (directory == chosen)
    run_files_scan(files, ".", program, NULL);
  run_files_drop_copies(files);
  drop_resampled(files);

  g_autoptr(GHashTable) runs = group_runs(files);
  const Run *newest = newest_run(runs);
  if (!newest) {
    g_autofree char *both = g_strdup_printf("%s (BPROFDIR) or the current directory", directory);
    return without_a_match(files, directory == chosen ? both : describe_place("."), program, error);
  }
  const RunFile *plain = plain_file(files);
  if (plain && plain->error && plain->latest_ns >= newest->start_ns)
    return only(plain);
  warn_of_unreadable(files, newest->start_ns);
  GPtrArray *paths = files_of_run(files, newest);
  announce(newest, paths->len);
  warn_of_overlaps(runs, newest, program, directory);
  return paths;
}

GPtrArray *find_runs_in(const char *directory, const Module *program, GError **error) {
  g_autoptr(GPtrArray) files = run_files_new();
  if (!run_files_scan(files, directory, program, error))
    return NULL;
  drop_resampled(files);
  guint found = files->len;
  run_files_drop_copies(files);

  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) run_ids = g_hash_table_new(g_int64_hash, g_int64_equal);
  guint others = 0;
  for (guint i = 0; i < files->len; i++) {
    RunFile *file = files->pdata[i];
    others += !file->has_program && !file->error;
    if (!file->has_program)
      continue;
    g_ptr_array_add(paths, g_strdup(file->path));
    g_hash_table_add(run_ids, &file->run_id);
  }
  const char *place = describe_place(directory);
  if (paths->len == 0)
    return without_a_match(files, place, program, error);

  warn_of_unreadable(files, INT64_MIN);
  guint runs = g_hash_table_size(run_ids), copies = found - files->len;
  note_info("summed %u run%s (%u file%s) from %s", runs, plural(runs), paths->len,
            plural(paths->len), place);
  if (others > 0)
    note_info("left out %u file%s of another program or build", others, plural(others));
  if (copies > 0)
    note_info("left out %u file%s whose processes are in other files too", copies, plural(copies));
  return g_steal_pointer(&paths);
}
