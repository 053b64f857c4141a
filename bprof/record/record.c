#include "record/record.h"

#include "base/errors.h"
#include "base/notes.h"
#include "record/clock.h"
#include "record/collection.h"
#include "record/command.h"
#include "record/preload.h"
#include "record/wall.h"

#include <unistd.h>

/* Processes that outlive the command are waited for, until they have been idle this long. */
enum { IDLE_SECONDS = 3 };
#define IDLE_SHARE 0.01

/* Less time than this in unsampled processes is their loading and exiting, and no news. */
#define NOTABLE_UNSAMPLED_NS (100 * MILLISECOND_NS)
#define NOTABLE_UNSAMPLED_SHARE 0.1

typedef struct {
  const RecordOptions *options;
  Command command;
  Preload *preload;
  Collection *collection;
  Wall *wall; /* NULL without --wall */
} Recording;

static void watch_once(Recording *recording, int64_t timeout_ns) {
  if (recording->wall)
    timeout_ns = MIN(timeout_ns, wall_sample(recording->wall));
  command_wait(&recording->command, timeout_ns);
}

static void watch_for_a_second(Recording *recording) {
  int64_t deadline = now_ns() + SECOND_NS;
  for (int64_t left = SECOND_NS; left > 0 && recording->command.has_processes;
       left = deadline - now_ns())
    watch_once(recording, left);
}

/* A forked worker must be waited for, and a daemon that the command happened to start must not. */
static void await_descendants(Recording *recording) {
  Command *command = &recording->command;
  const char *name = recording->options->command[0];
  watch_for_a_second(recording);
  if (command->has_processes && !command->was_interrupted)
    note_info("%s has ended; waiting for the processes that it started (Ctrl-C reports now)", name);
  double cpu_ns = 0;
  for (int idle = 0; idle < IDLE_SECONDS && command->has_processes && !command->was_interrupted;) {
    double before_ns = cpu_ns;
    cpu_ns = collection_cpu_ns(recording->collection);
    idle = cpu_ns - before_ns > IDLE_SHARE * SECOND_NS ? 1 : idle + 1;
    if (idle < IDLE_SECONDS)
      watch_for_a_second(recording);
  }
  if (!command->has_processes)
    return;
  note_warning("processes that %s started still run, and the profile ends here; "
               "to record them to their end, keep them in the foreground",
               name);
  preload_keep(recording->preload);
}

static void await_command(Recording *recording) {
  while (!recording->command.has_ended)
    watch_once(recording, 60 * SECOND_NS);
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
static bool account_for_processes(const Recording *recording, Profile *profile, GError **error) {
  const Command *command = &recording->command;
  double missing_ns = add_unrecorded_time(profile, command->cpu_ns);
  if (profile->processes->len == 0 && collection_has_warning(recording->collection))
    return false;
  if (!has_process(profile, command->pid)) {
    g_autofree char *explanation = preload_explain_failure(recording->options->command[0]);
    if (profile->processes->len == 0)
      return fail(error, "%s", explanation);
    note_warning("%s", explanation);
  } else if (missing_ns > MAX(NOTABLE_UNSAMPLED_NS, NOTABLE_UNSAMPLED_SHARE * command->cpu_ns)) {
    note_warning("%.2f s of CPU time was not sampled: it went to loading and ending processes, or "
                 "to programs that are static, set-user-id or run without LD_PRELOAD; "
                 "link those with -lbmon",
                 missing_ns / 1e9);
  }
  return true;
}

static char *gather(const Recording *recording, GError **error) {
  const Collection *collection = recording->collection;
  g_autoptr(Profile) profile = collection_merge(collection, recording->wall != NULL, error);
  if (!profile || !account_for_processes(recording, profile, error)) {
    collection_remove(collection);
    return NULL;
  }
  char *path = collection_publish(collection, profile, error);
  if (path)
    collection_remove(collection);
  else
    note_warning("the run's files stay in %s, where bprof finds them", collection->directory);
  return path;
}

static char *record(Recording *recording, GError **error) {
  const RecordOptions *options = recording->options;
  const char *directory = recording->collection->directory;
  g_auto(GStrv) environment = preload_environment(recording->preload, directory, options->hz);
  if (!command_start(&recording->command, options->command, environment, error)) {
    collection_remove(recording->collection);
    return NULL;
  }
  g_autoptr(Wall) wall = recording->wall = options->wall ? wall_new(directory) : NULL;
  await_command(recording);
  await_descendants(recording);
  if (wall)
    wall_finish(wall);
  return gather(recording, error);
}

char *record_command(const RecordOptions *options, int *status, GError **error) {
  Recording recording = {.options = options};
  command_hold_signals(&recording.command);
  g_autoptr(GError) obstacle = NULL;
  g_autoptr(Preload) preload = recording.preload = preload_find(&obstacle);
  g_autoptr(Collection) collection = recording.collection =
      preload ? collection_create(&obstacle) : NULL;
  char *path = NULL;
  if (collection) {
    path = record(&recording, error);
  } else {
    note_warning("%s runs unprofiled: %s", options->command[0], obstacle->message);
    if (command_start(&recording.command, options->command, environ, error))
      await_command(&recording);
  }
  command_release_signals(&recording.command);
  *status = recording.command.status;
  return path;
}
