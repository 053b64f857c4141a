#include "read/bmon_files.h"

#include "base/errors.h"
#include "read/bmon_records.h"
#include "read/unfinished.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

/* Release 1.0.0 kept an unfinished recording in such a directory, beside its profile to be. */
#define OLD_RECORDING_PREFIX ".bmon.out."

static void note_process(RunFile *file, const Process *process) {
  if (process->pid == 0)
    return;
  bool is_first = file->processes->len == 0;
  if (is_first)
    file->run_id = process->run_id;
  file->start_ns = is_first ? process->start_ns : MIN(file->start_ns, process->start_ns);
  file->latest_ns = is_first ? process->latest_ns : MAX(file->latest_ns, process->latest_ns);
  file->has_first |= process->is_first;
  file->has_ended |= process->has_exited;
  g_array_append_vals(file->processes, process, 1);
}

static void note_module(RunFile *file, const Module *module, const Module *program) {
  bool is_namesake = g_str_equal(module_name(module), module_name(program));
  file->has_namesake |= is_namesake;
  file->has_program |=
      module_is_identified(module) ? module_same_build(module, program) : is_namesake;
}

/* libbmon writes the header last. */
static bool lacks_header(Input *input) {
  static const BmonHeader NONE;
  size_t size;
  const uint8_t *bytes = input_peek(input, sizeof NONE, &size, NULL);
  return bytes && memcmp(bytes, &NONE, MIN(size, sizeof NONE)) == 0;
}

static void read_summary(RunFile *file, const Module *program) {
  g_autoptr(Input) input = input_open(file->path, &file->error);
  file->is_blank = input && lacks_header(input);
  Records records;
  if (!input || !records_start(&records, input, &file->error))
    return;
  file->has_program = !program;
  while (records_next(&records, &file->error)) {
    if (records.record.kind == BMON_PROCESS) {
      Process process = records_process(&records);
      note_process(file, &process);
    } else if (records.record.kind == BMON_MODULE && program) {
      Module module = records_module(&records);
      note_module(file, &module, program);
    } else if (records.record.kind == BMON_FRAME && file->has_program) {
      break; /* the first processes come before frames */
    }
  }
  file->is_blank = records.state == RECORDS_WHOLE && file->processes->len == 0;
  if (!file->error &&
      (file->processes->len == 0 || (records.state == RECORDS_CUT && !file->has_program)))
    fail(&file->error, "%s was cut short; copy or record it again", file->path);
}

RunFile *run_file_examine(const char *path, const Module *program) {
  RunFile *file = g_new0(RunFile, 1);
  file->path = g_strdup(path);
  file->processes = g_array_new(FALSE, FALSE, sizeof(Process));
  read_summary(file, program);
  if (file->error) {
    struct stat status = {0};
    stat(path, &status);
    file->start_ns = file->latest_ns =
        status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
    file->has_program = false;
    g_array_set_size(file->processes, 0);
  }
  return file;
}

void run_file_free(RunFile *file) {
  g_clear_error(&file->error);
  g_array_unref(file->processes);
  g_free(file->path);
  g_free(file);
}

GPtrArray *run_files_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)run_file_free);
}

static int is_of_interest(const struct dirent *entry) {
  return g_str_has_prefix(entry->d_name, BMON_FILE_NAME) ||
         g_str_has_prefix(entry->d_name, OLD_RECORDING_PREFIX);
}

static bool scan_directory(GPtrArray *files, const char *directory, const Module *program) {
  struct dirent **entries;
  int count = scandir(directory, &entries, is_of_interest, versionsort);
  if (count < 0)
    return false;
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    g_autofree char *path =
        g_str_equal(directory, ".") ? g_strdup(name) : g_build_filename(directory, name, NULL);
    if (!g_str_has_prefix(name, OLD_RECORDING_PREFIX)) {
      if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add(files, run_file_examine(path, program));
    } else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
      run_files_scan_recording(files, path, program);
    }
    free(entries[i]);
  }
  free(entries);
  return true;
}

/* All that one recording collects is one run, whatever its processes know of each other. */
void run_files_scan_recording(GPtrArray *files, const char *directory, const Module *program) {
  guint next = files->len;
  scan_directory(files, directory, program);
  const RunFile *leader = NULL;
  while (next < files->len) {
    RunFile *file = files->pdata[next];
    if (file->is_blank) {
      g_ptr_array_remove_index(files, next);
      continue;
    }
    file->is_collected = true;
    if (!leader && !file->error)
      leader = file;
    if (leader)
      file->run_id = leader->run_id;
    next++;
  }
}

bool run_files_scan(GPtrArray *files, const char *directory, const Module *program,
                    GError **error) {
  if (!scan_directory(files, directory, program))
    return fail(error, "cannot read the directory %s: %s; check the name and its permissions",
                directory, g_strerror(errno));
  g_autoptr(GPtrArray) recordings = unfinished_runs(directory);
  for (guint i = 0; i < recordings->len; i++)
    run_files_scan_recording(files, recordings->pdata[i], program);
  return true;
}

/* The sort is stable, so of equal copies the first by name stays. */
static int fuller_first(const void *left, const void *right) {
  const RunFile *a = *(RunFile *const *)left, *b = *(RunFile *const *)right;
  if (a->processes->len != b->processes->len)
    return a->processes->len > b->processes->len ? -1 : 1;
  return (a->latest_ns < b->latest_ns) - (a->latest_ns > b->latest_ns);
}

static char *identity_of(const Process *process) {
  return g_strdup_printf("%s %" PRIu32 " %" PRId64, process->host, process->pid, process->start_ns);
}

static void keep_only(GPtrArray *files, GHashTable *kept) {
  gsize count;
  g_autofree RunFile **all = (RunFile **)g_ptr_array_steal(files, &count);
  for (gsize i = 0; i < count; i++)
    if (g_hash_table_contains(kept, all[i]))
      g_ptr_array_add(files, all[i]);
    else
      run_file_free(all[i]);
}

void run_files_drop_copies(GPtrArray *files) {
  g_autoptr(GPtrArray) ranked = g_ptr_array_new();
  g_ptr_array_extend(ranked, files, NULL, NULL);
  g_ptr_array_sort(ranked, fuller_first);
  g_autoptr(GHashTable) processes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) originals = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < ranked->len; i++) {
    RunFile *file = ranked->pdata[i];
    bool is_original = file->error;
    for (guint p = 0; p < file->processes->len; p++)
      is_original |=
          g_hash_table_add(processes, identity_of(&g_array_index(file->processes, Process, p)));
    if (is_original)
      g_hash_table_add(originals, file);
  }
  keep_only(files, originals);
}

/* By process id: a GPtrArray of the processes that were recorded from outside. */
static GHashTable *index_outside_processes(const GPtrArray *files) {
  GHashTable *index = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < files->len; i++) {
    const GArray *processes = ((const RunFile *)files->pdata[i])->processes;
    for (guint p = 0; p < processes->len; p++) {
      Process *process = &g_array_index(processes, Process, p);
      void *pid = GUINT_TO_POINTER(process->pid);
      if (!process->is_from_outside)
        continue;
      if (!g_hash_table_contains(index, pid))
        g_hash_table_insert(index, pid, g_ptr_array_new());
      g_ptr_array_add(g_hash_table_lookup(index, pid), process);
    }
  }
  return index;
}

static bool was_resampled(const Process *process, GHashTable *outside) {
  const GPtrArray *others = g_hash_table_lookup(outside, GUINT_TO_POINTER(process->pid));
  for (guint i = 0; others && !process->is_from_outside && i < others->len; i++) {
    const Process *other = others->pdata[i];
    if (g_str_equal(other->host, process->host) && other->start_ns <= process->latest_ns &&
        process->start_ns <= other->latest_ns)
      return true;
  }
  return false;
}

void run_files_drop_resampled(GPtrArray *files) {
  g_autoptr(GHashTable) outside = index_outside_processes(files);
  g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < files->len; i++) {
    RunFile *file = files->pdata[i];
    bool is_needed = file->error;
    for (guint p = 0; p < file->processes->len; p++)
      is_needed |= !was_resampled(&g_array_index(file->processes, Process, p), outside);
    if (is_needed)
      g_hash_table_add(kept, file);
  }
  keep_only(files, kept);
}
