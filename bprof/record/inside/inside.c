#include "record/inside/inside.h"

#include "analyze/losses.h"
#include "analyze/recording.h"
#include "base/errors.h"
#include "base/notes.h"
#include "bmon_losses.h"
#include "record/clock.h"
#include "record/inside/door.h"
#include "record/inside/gather.h"
#include "record/inside/lookout.h"
#include "record/inside/preload.h"
#include "record/inside/unrecorded.h"

#include <unistd.h>

/* Less time than this outside libbmon is the loading and exiting of processes, and no news. */
#define NOTABLE_UNSAMPLED_NS (100 * MILLISECOND_NS)
#define NOTABLE_UNSAMPLED_SHARE 0.1

typedef struct {
  Recorder recorder; /* its one descriptor is the door */
  const RecordOptions *options;
  const ProfileHome *home;
  Preload *preload;
  Collection *collection;
  Lookout *lookout;
  bool was_filled, keeps_files;
} Inside;

static char **edit_environment(Recorder *recorder, char **environment) {
  const Inside *inside = (Inside *)recorder;
  return preload_environment(inside->preload, environment, inside->collection->directory,
                             inside->options);
}

static struct pollfd *door_of(const Inside *inside) {
  return (struct pollfd *)inside->recorder.descriptors->data;
}

static bool start(Recorder *recorder, const Target *target, G_GNUC_UNUSED GError **error) {
  Inside *inside = (Inside *)recorder;
  inside->lookout = lookout_new(inside->collection, target);
  door_of(inside)->fd = door_open(inside->collection->directory);
  return true;
}

static int64_t attend(Recorder *recorder) {
  const Inside *inside = (Inside *)recorder;
  if (door_of(inside)->revents)
    door_answer(door_of(inside)->fd, roll_descriptor(inside->collection->roll));
  return lookout_attend(inside->lookout);
}

/* Until libbmon has started in a process, it is as paused as it will be then. */
static bool is_paused(Recorder *recorder, pid_t pid) {
  BmonProcess entry;
  if (roll_find(((Inside *)recorder)->collection->roll, pid, &entry))
    return entry.flags & BMON_PROCESS_PAUSED;
  return g_strcmp0(g_getenv("BPROF_PAUSED"), "1") == 0;
}

static void close_door(const Inside *inside) {
  if (door_of(inside)->fd >= 0)
    close(door_of(inside)->fd);
  door_of(inside)->fd = -1;
}

static void stop(Recorder *recorder) {
  const Inside *inside = (Inside *)recorder;
  close_door(inside);
  roll_end(inside->collection->roll);
}

/* The entry of the last program that libbmon saw it run, or NULL. */
static Process *last_process(const Profile *profile, pid_t pid) {
  Process *last = NULL;
  for (Id id = 0; id < profile->processes->len; id++) {
    Process *process = profile_process(profile, id);
    if (process->pid == (uint32_t)pid && (!last || process->start_ns > last->start_ns))
      last = process;
  }
  return last;
}

/* A command that was killed, or that went on in a program without libbmon, did not note its end. */
static void note_end(Profile *profile, const Target *target) {
  Process *last = last_process(profile, target->pid);
  if (last && !last->has_exited)
    last->latest_ns = MAX(last->latest_ns, target->end_ns);
}

static GArray *cpu_losses(const Profile *profile) {
  return losses_of(profile, profile_metric(profile, profile_find_metric(profile, METRIC_CPU)));
}

/* NULL for a loss that hides no heap. The remedies for lost time mostly bring no heap data. */
static const char *remedy_for_unseen_heap(const LossRow *row) {
  if (g_str_equal(row->cause, LOSS_STATIC))
    return "link it without -static";
  if (g_str_equal(row->cause, LOSS_GO))
    return "give bprof the heap profile that its runtime/pprof writes";
  if (g_str_equal(row->cause, LOSS_NO_PRELOAD))
    return "pass both variables on to it";
  return g_str_equal(row->cause, LOSS_32_BIT) || g_str_equal(row->cause, LOSS_PRIVILEGED)
             ? row->remedy
             : NULL;
}

/* A loss that hides the heap too has its own warning, with another remedy. */
static void warn_of_unrecorded(const Inside *inside, const Profile *profile, Loss unrecorded) {
  g_autoptr(GArray) rows = cpu_losses(profile);
  for (guint i = 0; i < rows->len; i++) {
    const LossRow *row = &g_array_index(rows, LossRow, i);
    bool hides_heap = inside->options->heap_bytes && remedy_for_unseen_heap(row);
    if (g_strcmp0(row->cause, unrecorded.cause) == 0 && !hides_heap)
      note_warning("%.2f s of CPU time was not sampled, mainly because %s; %s",
                   unrecorded.weight / 1e9, row->description, row->remedy);
  }
}

static const char *remedy_for_no_allocation(const Inside *inside, const Profile *profile) {
  if (recording_of(profile).paused_ns > 0)
    return "sampling was paused, so call bmon_resume() or unset BPROF_PAUSED";
  return inside->options->heap_bytes > 1
             ? "if it allocates little, use --heap=1"
             : "memory from mmap, or from an allocator of its own, is out of its sight";
}

static void warn_of_unseen_heap(const Inside *inside, const Target *target, const Profile *profile,
                                bool has_warned) {
  g_autoptr(GArray) rows = cpu_losses(profile);
  for (guint i = 0; i < rows->len; i++) {
    const LossRow *row = &g_array_index(rows, LossRow, i);
    const char *remedy = remedy_for_unseen_heap(row);
    if (remedy)
      note_warning("--heap missed a program, because %s; %s", row->description, remedy);
    has_warned |= remedy != NULL;
  }
  if (!has_warned && profile_find_metric(profile, BMON_ALLOC_SPACE) == NO_ID)
    note_warning("--heap saw no allocation in %s; %s", target->name,
                 remedy_for_no_allocation(inside, profile));
}

static Loss add_unrecorded_time(const Inside *inside, const Target *target, Profile *profile) {
  g_autoptr(GArray) entries = roll_entries(inside->collection->roll);
  return explain_unrecorded_time(
      profile, &(RunEvidence){entries, lookout_finish(inside->lookout), target->cpu_ns});
}

/* Says why the command itself is missing. That is an error if the profile is empty, unless libbmon
 * has said why. */
static bool explain_absence(const Inside *inside, const Target *target, bool is_explained,
                            const Profile *profile, GError **error) {
  BmonProcess entry;
  if (!is_explained && !roll_find(inside->collection->roll, target->pid, &entry)) {
    g_autofree char *explanation = preload_explain_failure(target->name);
    if (profile->processes->len == 0)
      return fail(error, "%s", explanation);
    note_warning("%s", explanation);
  }
  return profile->processes->len > 0;
}

static bool fill(Recorder *recorder, const Target *target, Profile *profile, GError **error) {
  Inside *inside = (Inside *)recorder;
  if (target->has_processes)
    preload_keep(inside->preload);
  bool has_warned = roll_pass_on_warnings(inside->collection->roll);
  inside->keeps_files = !gather_run(inside->collection, inside->home, profile);
  preload_restore_path(inside->preload, profile);
  bool has_command = last_process(profile, target->pid);
  if (!has_command &&
      !explain_absence(inside, target, has_warned && profile->processes->len == 0, profile, error))
    return false;
  Loss unrecorded = add_unrecorded_time(inside, target, profile);
  note_end(profile, target);
  if (has_command &&
      unrecorded.weight > MAX(NOTABLE_UNSAMPLED_NS, NOTABLE_UNSAMPLED_SHARE * target->cpu_ns))
    warn_of_unrecorded(inside, profile, unrecorded);
  if (inside->options->heap_bytes)
    warn_of_unseen_heap(inside, target, profile, has_warned);
  inside->was_filled = true;
  return true;
}

static void keep_files(Recorder *recorder) {
  Inside *inside = (Inside *)recorder;
  inside->keeps_files = true;
  note_warning("the run's files stay in %s, where bprof finds them", inside->collection->directory);
}

static void free_inside(Recorder *recorder) {
  Inside *inside = (Inside *)recorder;
  close_door(inside);
  g_array_unref(recorder->descriptors);
  g_clear_pointer(&inside->lookout, lookout_free);
  if (!inside->keeps_files)
    collection_remove(inside->collection);
  if (inside->was_filled && !inside->keeps_files)
    collection_remove_abandoned(inside->home);
  collection_free(inside->collection);
  preload_free(inside->preload);
  g_free(inside);
}

Recorder *inside_recorder_new(const RecordOptions *options, const ProfileHome *home,
                              GError **error) {
  static const RecorderClass CLASS = {.edit_environment = edit_environment,
                                      .start = start,
                                      .attend = attend,
                                      .is_paused = is_paused,
                                      .stop = stop,
                                      .fill = fill,
                                      .keep_files = keep_files,
                                      .free = free_inside};
  g_autoptr(Preload) preload = preload_find(options->heap_bytes, error);
  Collection *collection = preload ? collection_create(home, error) : NULL;
  if (!collection)
    return NULL;
  Inside inside = {.recorder = {&CLASS, g_array_new(FALSE, FALSE, sizeof(struct pollfd))},
                   .options = options,
                   .home = home,
                   .preload = g_steal_pointer(&preload),
                   .collection = collection};
  g_array_append_vals(inside.recorder.descriptors, &(struct pollfd){-1, POLLIN, 0}, 1);
  return g_memdup2(&inside, sizeof inside);
}
