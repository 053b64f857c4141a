#include "record/inside/gather.h"

#include "base/notes.h"
#include "base/output.h"
#include "bmon_losses.h"
#include "model/rewrite.h"
#include "read/bmon.h"
#include "read/bmon_files.h"
#include "record/clock.h"
#include "transform/merge.h"

#include <fcntl.h>
#include <unistd.h>

/* A timer is served at the kernel's next tick, which may be this far off. */
#define LONGEST_TICK_NS (10 * MILLISECOND_NS)

/* A process that ended before its first sample was due has had no chance to say so. */
static void explain_brief_processes(Profile *part) {
  const Metric *cpu = profile_metric(part, profile_find_metric(part, METRIC_CPU));
  double brief_ns = 0, unexplained_ns = cpu->unsampled;
  for (guint i = 0; i < cpu->losses->len; i++)
    unexplained_ns -= g_array_index(cpu->losses, Loss, i).weight;
  for (Id id = 0; id < part->processes->len; id++) {
    const Process *process = profile_process(part, id);
    if (process->cpu_samples == 0 && process->cpu_ns <= process->period_ns + LONGEST_TICK_NS)
      brief_ns += process_unsampled_ns(process);
  }
  profile_explain_cpu_loss(part, &(Loss){LOSS_BRIEF, NULL, MIN(brief_ns, unexplained_ns)});
}

static bool add_part(Profile *run, Input *input, GError **error) {
  g_autoptr(Profile) part = profile_new();
  if (!input || !read_bmon_part(input, part, error))
    return false;
  explain_brief_processes(part);
  merge_part(run, part, MERGE_KEEP_THREADS);
  return true;
}

static bool add_file(Profile *run, const char *path, GError **error) {
  g_autoptr(Input) input = input_open(path, error);
  return add_part(run, input, error);
}

/* Leaves out the hole at its end, which is most of its length. */
static bool copy_written_part(const char *from, const char *to) {
  int fd = open(from, O_RDONLY | O_CLOEXEC);
  off_t end = 0;
  for (off_t data; (data = lseek(fd, end, SEEK_DATA)) >= 0;)
    end = lseek(fd, data, SEEK_HOLE);
  g_autoptr(GMappedFile) file = fd < 0 ? NULL : g_mapped_file_new_from_fd(fd, FALSE, NULL);
  close(fd);
  g_autoptr(Output) output = file ? output_open(to, NULL) : NULL;
  if (output && end > 0)
    fwrite(g_mapped_file_get_contents(file), 1, MIN((gsize)end, g_mapped_file_get_length(file)),
           output_stream(output));
  return output && output_publish(output, NULL);
}

static bool keep_unreadable(const char *path, const GError *fault, const ProfileHome *home) {
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *copy =
      g_strdup_printf("%s/unreadable-%08x.%s", home->directory, g_random_int(), name);
  bool is_copied = copy_written_part(path, copy);
  note_warning("a part of the run is missing from the profile, and is kept as %s: %s",
               is_copied ? copy : path, fault->message);
  return is_copied;
}

bool gather_run(const Collection *collection, const ProfileHome *home, Profile *run) {
  g_autoptr(GPtrArray) files = run_files_new();
  run_files_scan_recording(files, collection->directory, NULL);
  bool is_all_kept = true;
  for (guint i = 0; i < files->len; i++) {
    const RunFile *file = files->pdata[i];
    g_autoptr(GError) fault = NULL;
    note_progress("merging", i, files->len);
    if (file->error)
      is_all_kept &= keep_unreadable(file->path, file->error, home);
    else if (!add_file(run, file->path, &fault) && fault)
      is_all_kept &= keep_unreadable(file->path, fault, home);
  }
  g_autoptr(Input) removed_roll = roll_open_if_removed(collection->roll);
  if (removed_roll)
    note_warning("the command removed the files in %s, with the samples that they held; "
                 "set TMPDIR to a directory that it leaves alone",
                 collection->directory);
  add_part(run, removed_roll, NULL);
  profile_sort_processes(run);
  return is_all_kept;
}
