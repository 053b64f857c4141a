#include "record/record.h"

#include "base/errors.h"
#include "base/notes.h"
#include "record/clock.h"
#include "record/command.h"
#include "record/inside/inside.h"
#include "record/loop.h"
#include "record/publish.h"
#include "record/wall/wall.h"

/* Processes that outlive the command are waited for, until they have been idle this long. */
enum { IDLE_SECONDS = 3 };
#define IDLE_SHARE 0.01

typedef struct {
  const RecordOptions *options;
  Destination destination;
  GPtrArray *recorders; /* the sampler, then any recorder of waiting time; or none at all */
} Session;

static void free_recorder(void *recorder) {
  ((Recorder *)recorder)->class->free(recorder);
}

static Recorder *new_sampler(Session *session, GError **error) {
  return inside_recorder_new(session->options, &session->destination, error);
}

static bool add_recorders(Session *session, GError **error) {
  Recorder *sampler =
      destination_find(&session->destination, error) ? new_sampler(session, error) : NULL;
  if (!sampler)
    return false;
  g_ptr_array_add(session->recorders, sampler);
  Recorder *wall = session->options->wall ? wall_recorder_new(inside_directory(sampler)) : NULL;
  if (wall)
    g_ptr_array_add(session->recorders, wall);
  return true;
}

static bool start_recorders(const Session *session, const Target *target, GError **error) {
  for (guint i = 0; i < session->recorders->len; i++) {
    Recorder *recorder = session->recorders->pdata[i];
    if (recorder->class->start && !recorder->class->start(recorder, target, error))
      return false;
  }
  return true;
}

static char **command_environment(const Session *session) {
  char **environment = g_get_environ();
  for (guint i = 0; i < session->recorders->len; i++) {
    Recorder *recorder = session->recorders->pdata[i];
    if (recorder->class->edit_environment)
      environment = recorder->class->edit_environment(recorder, environment);
  }
  return environment;
}

static char *finish(const Session *session, const Target *target, GError **error) {
  const GPtrArray *recorders = session->recorders;
  for (guint i = 0; i < recorders->len; i++) {
    Recorder *recorder = recorders->pdata[i];
    if (recorder->class->stop)
      recorder->class->stop(recorder);
  }
  g_autoptr(Profile) profile = profile_new();
  for (guint i = 0; i < recorders->len; i++) {
    Recorder *recorder = recorders->pdata[i];
    if (recorder->class->fill && !recorder->class->fill(recorder, target, profile, error))
      return NULL;
  }
  char *path = publish_run(&session->destination, profile, error);
  for (guint i = 0; !path && i < recorders->len; i++) {
    Recorder *recorder = recorders->pdata[i];
    if (recorder->class->keep_files)
      recorder->class->keep_files(recorder);
  }
  return path;
}

static void watch_for_a_second(Loop *loop, Command *command) {
  siginfo_t info;
  int64_t deadline_ns = now_ns() + SECOND_NS;
  while (command->target.has_processes && loop_wait(loop, deadline_ns, &info))
    command_take_signal(command, &info);
}

/* A forked worker must be waited for, and a daemon that the command happened to start must not. */
static void await_descendants(Loop *loop, Command *command) {
  const Target *target = &command->target;
  watch_for_a_second(loop, command);
  if (target->has_processes && !target->was_interrupted)
    note_info("%s has ended; waiting for the processes that it started (Ctrl-C reports now)",
              target->name);
  double cpu_ns = 0;
  for (int idle = 0; idle < IDLE_SECONDS && target->has_processes && !target->was_interrupted;) {
    double before_ns = cpu_ns;
    cpu_ns = command_cpu_ns(command);
    idle = cpu_ns - before_ns > IDLE_SHARE * SECOND_NS ? 1 : idle + 1;
    if (idle < IDLE_SECONDS)
      watch_for_a_second(loop, command);
  }
  if (target->has_processes)
    note_warning("processes that %s started still run, and the profile ends here; "
                 "to record them to their end, keep them in the foreground",
                 target->name);
}

static bool start_command(const Session *session, Command *command, GError **error) {
  g_auto(GStrv) environment = command_environment(session);
  if (!command_fork(command, session->options->command, environment, error))
    return false;
  if (start_recorders(session, &command->target, error))
    return command_release(command, error);
  command_cancel(command);
  command->status = STATUS_FAILURE;
  return false;
}

static char *run_command(Session *session, Command *command, GError **error) {
  g_autoptr(GError) obstacle = NULL;
  if (!add_recorders(session, &obstacle))
    note_warning("%s runs unprofiled: %s", session->options->command[0], obstacle->message);
  if (!start_command(session, command, error))
    return NULL;
  g_autoptr(Loop) loop = loop_new(session->recorders, &command->watched);
  for (siginfo_t info; !command->target.has_ended && loop_wait(loop, INT64_MAX, &info);)
    command_take_signal(command, &info);
  if (obstacle)
    return NULL;
  await_descendants(loop, command);
  g_clear_pointer(&loop, loop_free); /* its descriptor may be the only one that we can have */
  return finish(session, &command->target, error);
}

char *record_command(const RecordOptions *options, int *status, GError **error) {
  Session session = {.options = options,
                     .recorders = g_ptr_array_new_with_free_func(free_recorder)};
  Command command = {0};
  command_hold_signals(&command);
  char *path = run_command(&session, &command, error);
  g_ptr_array_unref(session.recorders);
  command_restore_signals(&command);
  *status = command.status;
  return path;
}
