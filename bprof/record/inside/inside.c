#include "record/inside/inside.h"

#include "base/errors.h"
#include "base/notes.h"
#include "record/clock.h"
#include "record/inside/collection.h"
#include "record/inside/preload.h"

/* Less time than this in unsampled processes is their loading and exiting, and no news. */
#define NOTABLE_UNSAMPLED_NS (100 * MILLISECOND_NS)
#define NOTABLE_UNSAMPLED_SHARE 0.1

typedef struct {
  Recorder recorder;
  const RecordOptions *options;
  Preload *preload;
  Collection *collection;
  bool keeps_files;
} Inside;

static char **edit_environment(Recorder *recorder, char **environment) {
  const Inside *inside = (Inside *)recorder;
  return preload_environment(inside->preload, environment, inside->collection->directory,
                             inside->options->hz);
}

static bool is_paused(Recorder *recorder, pid_t pid) {
  return collection_has_paused(((Inside *)recorder)->collection, pid);
}

static bool has_process(const Profile *profile, pid_t pid) {
  for (Id id = 0; id < profile->processes->len; id++)
    if (profile_process(profile, id)->pid == (uint32_t)pid)
      return true;
  return false;
}

/* The kernel has counted the CPU time of every descendant, also of those that we could not enter.
 */
static double add_unrecorded_time(Profile *profile, double true_ns) {
  double missing_ns = true_ns;
  for (Id id = 0; id < profile->processes->len; id++) {
    const Process *process = profile_process(profile, id);
    missing_ns -= (double)MAX(process->cpu_ns, process->sampled_ns) + process->paused_ns;
  }
  for (Id id = 0; id < profile->metrics->len; id++)
    profile_metric(profile, id)->unsampled += MAX(missing_ns, 0);
  return missing_ns;
}

/* False if nothing was recorded; with no error where libbmon has said why. */
static bool account_for_processes(const Inside *inside, const Target *target, Profile *profile,
                                  GError **error) {
  double missing_ns = add_unrecorded_time(profile, target->cpu_ns);
  if (profile->processes->len == 0 && collection_has_warning(inside->collection))
    return false;
  if (!has_process(profile, target->pid)) {
    g_autofree char *explanation = preload_explain_failure(target->name);
    if (profile->processes->len == 0)
      return fail(error, "%s", explanation);
    note_warning("%s", explanation);
  } else if (missing_ns > MAX(NOTABLE_UNSAMPLED_NS, NOTABLE_UNSAMPLED_SHARE * target->cpu_ns)) {
    note_warning("%.2f s of CPU time was not sampled: it went to loading and ending processes, or "
                 "to programs that are static, set-user-id or run without LD_PRELOAD; "
                 "link those with -lbmon",
                 missing_ns / 1e9);
  }
  return true;
}

static bool fill(Recorder *recorder, const Target *target, Profile *profile, GError **error) {
  Inside *inside = (Inside *)recorder;
  if (target->has_processes)
    preload_keep(inside->preload);
  return collection_merge(inside->collection, profile, error) &&
         account_for_processes(inside, target, profile, error);
}

static void keep_files(Recorder *recorder) {
  Inside *inside = (Inside *)recorder;
  inside->keeps_files = true;
  note_warning("the run's files stay in %s, where bprof finds them", inside->collection->directory);
}

static void free_inside(Recorder *recorder) {
  Inside *inside = (Inside *)recorder;
  if (!inside->keeps_files)
    collection_remove(inside->collection);
  collection_free(inside->collection);
  preload_free(inside->preload);
  g_free(inside);
}

Recorder *inside_recorder_new(const RecordOptions *options, const Destination *destination,
                              GError **error) {
  static const RecorderClass CLASS = {.edit_environment = edit_environment,
                                      .is_paused = is_paused,
                                      .fill = fill,
                                      .keep_files = keep_files,
                                      .free = free_inside};
  g_autoptr(Preload) preload = preload_find(error);
  Collection *collection = preload ? collection_create(destination, error) : NULL;
  if (!collection)
    return NULL;
  Inside inside = {.recorder.class = &CLASS,
                   .options = options,
                   .preload = g_steal_pointer(&preload),
                   .collection = collection};
  return g_memdup2(&inside, sizeof inside);
}
