#include "record/record.h"

#include "base/errors.h"
#include "base/notes.h"
#include "record/attachment.h"
#include "record/clock.h"
#include "record/command.h"
#include "record/executable.h"
#include "record/inside/inside.h"
#include "record/loop.h"
#include "record/outside/outside.h"
#include "record/publish.h"
#include "record/wall/wall.h"
#include "transform/merge.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Processes that outlive the command are waited for, until they have been idle this long. */
enum { IDLE_SECONDS = 3 };
#define IDLE_SHARE 0.01

typedef struct {
  const RecordOptions *options;
  ProfileHome home;
  GPtrArray *recorders; /* the sampler, then any recorder of waiting time; or none at all */
  Profile *earlier;     /* the runs so far, where more are to come; or NULL */
  unsigned runs_left;   /* after this one */
  bool was_kept;        /* this run has joined `earlier`, and another is to follow */
} Session;

static void free_recorder(void *recorder) {
  ((Recorder *)recorder)->class->free(recorder);
}

typedef enum { SAMPLE_INSIDE, SAMPLE_OUTSIDE } Sampling;

static bool add_recorders(Session *session, Sampling sampling, GError **error) {
  const RecordOptions *options = session->options;
  Recorder *sampler = sampling == SAMPLE_OUTSIDE
                          ? outside_recorder_new(options, error)
                          : inside_recorder_new(options, &session->home, error);
  if (!sampler)
    return false;
  g_ptr_array_add(session->recorders, sampler);
  Recorder *wall = options->wall ? wall_recorder_new(options, sampler) : NULL;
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

/* Returns the path of the profile, or NULL after a failure or with `was_kept`. */
static char *finish(Session *session, const Target *target, GError **error) {
  const GPtrArray *recorders = session->recorders;
  for (guint i = recorders->len; i-- > 0;) {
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
  mark_as_one_run(profile);
  profile->is_repeated = session->options->repeats > 0;
  if (session->earlier && !merge_profile(session->earlier, profile, MERGE_KEEP_THREADS, error))
    return NULL;
  if (!session->earlier)
    session->earlier = g_steal_pointer(&profile);
  session->was_kept = session->runs_left > 0;
  if (session->was_kept)
    return NULL;
  char *path = publish_run(&session->home, session->earlier, error);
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

static bool fork_command(const Session *session, Command *command, GError **error) {
  g_auto(GStrv) environment = command_environment(session);
  return command_fork(command, session->options->command, environment, error);
}

/* Leaves the command held, with its recorders started. After a failure there is neither. */
static bool prepare_command(Session *session, Command *command, Sampling sampling, GError **error) {
  if (add_recorders(session, sampling, error) && fork_command(session, command, error)) {
    if (start_recorders(session, &command->target, error))
      return true;
    command_cancel(command);
  }
  g_ptr_array_set_size(session->recorders, 0);
  return false;
}

/* What keeps libbmon out of the command where the kernel can sample it all the same; or NULL. */
static const char *reason_for_outside(const char *command) {
  ExecutableKind kind = executable_kind(command);
  if (kind == EXECUTABLE_STATIC)
    return "statically linked";
  return kind == EXECUTABLE_GO ? "a Go program" : NULL;
}

static bool prepare_as_suits(Session *session, Command *command, GError **error) {
  const char *name = session->options->command[0], *reason = reason_for_outside(name);
  g_autoptr(GError) refusal = NULL;
  if (reason && prepare_command(session, command, SAMPLE_OUTSIDE, &refusal))
    return true;
  /* libbmon may still get into the programs that it starts. */
  if (refusal)
    note_warning("%s is %s, so it can be sampled only from outside, but %s", name, reason,
                 refusal->message);
  return prepare_command(session, command, SAMPLE_INSIDE, error);
}

static bool check_heap_can_be_seen(const char *command, GError **error) {
  ExecutableKind kind = executable_kind(command);
  bool is_static = kind == EXECUTABLE_STATIC || kind == EXECUTABLE_STATIC_WITH_BMON;
  return (!is_static && kind != EXECUTABLE_GO) ||
         fail(error, "--heap must preload libbmon, and %s is %s", command,
              is_static
                  ? "statically linked; link it without -static"
                  : "a Go program; give bprof the heap profile that its runtime/pprof writes");
}

/* Whoever asks for the outside recorder is told if it is refused, before the run has cost anything.
 * No other obstacle keeps the command from running. */
static bool start_command(Session *session, Command *command, GError **error) {
  const RecordOptions *options = session->options;
  g_autoptr(GError) obstacle = NULL;
  if (options->heap_bytes && !check_heap_can_be_seen(options->command[0], error))
    return false;
  if (session->earlier || home_find(&session->home, &obstacle)) {
    if (options->outside)
      return prepare_command(session, command, SAMPLE_OUTSIDE, error) &&
             command_release(command, error);
    if (prepare_as_suits(session, command, &obstacle))
      return command_release(command, error);
  }
  note_warning("%s runs unprofiled: %s", options->command[0], obstacle->message);
  return fork_command(session, command, error) && command_release(command, error);
}

static char *run_command(Session *session, Command *command, GError **error) {
  if (!start_command(session, command, error))
    return NULL;
  g_autoptr(Loop) loop = loop_new(session->recorders, &command->watched);
  for (siginfo_t info; !command->target.has_ended && loop_wait(loop, INT64_MAX, &info);)
    command_take_signal(command, &info);
  if (session->recorders->len == 0)
    return NULL;
  await_descendants(loop, command);
  if (session->runs_left > 0 &&
      (command->outcome->status != 0 || command->target.was_interrupted)) {
    note_warning("%s %s, so the last %u of its %u runs are left out", command->target.name,
                 command->outcome->status ? "has failed" : "was interrupted", session->runs_left,
                 session->options->repeats);
    session->runs_left = 0;
  }
  g_clear_pointer(&loop, loop_free); /* its descriptor may be the only one that we can have */
  return finish(session, &command->target, error);
}

static Session session_for(const RecordOptions *options) {
  return (Session){.options = options, .recorders = g_ptr_array_new_with_free_func(free_recorder)};
}

static char *record_run(Session *session, CommandOutcome *outcome, GError **error) {
  Command command = {.outcome = outcome};
  *outcome = (CommandOutcome){.status = STATUS_FAILURE};
  command_hold_signals(&command);
  char *path = run_command(session, &command, error);
  g_ptr_array_set_size(session->recorders, 0);
  command_restore_signals(&command);
  return path;
}

static void session_clear(Session *session) {
  g_ptr_array_unref(session->recorders);
  g_clear_pointer(&session->earlier, profile_free);
}

/* Each run must get the same input. Returns where standard input stands, or -1 if it is no file. */
static off_t mark_input(const RecordOptions *options) {
  struct stat status;
  if (options->repeats < 2 || fstat(STDIN_FILENO, &status) != 0)
    return -1;
  int waiting = 0;
  if (S_ISFIFO(status.st_mode) && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0)
    note_warning(
        "standard input is a pipe, so later runs of --repeat miss what the first one reads; "
        "redirect it from a file");
  return S_ISREG(status.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
}

/* A run that cannot be recorded ends the repeats, as a sum of fewer runs would mislead. */
char *record_command(const RecordOptions *options, CommandOutcome *outcome, GError **error) {
  Session session = session_for(options);
  session.runs_left = MAX(options->repeats, 1);
  char *path;
  off_t input_start = mark_input(options);
  do {
    if (input_start >= 0)
      lseek(STDIN_FILENO, input_start, SEEK_SET);
    session.runs_left--;
    session.was_kept = false;
    path = record_run(&session, outcome, error);
  } while (session.was_kept);
  session_clear(&session);
  return path;
}

static char *follow_process(Session *session, Attachment *attachment, GError **error) {
  if (!home_find(&session->home, error) || !add_recorders(session, SAMPLE_OUTSIDE, error) ||
      !start_recorders(session, &attachment->target, error))
    return NULL;
  Loop *loop = loop_new(session->recorders, &attachment->watched);
  attachment_await(attachment, loop, session->options->duration_ns);
  loop_free(loop);
  return finish(session, &attachment->target, error);
}

char *record_process(const RecordOptions *options, GError **error) {
  Attachment attachment;
  if (!attachment_begin(&attachment, options->pid, error))
    return NULL;
  Session session = session_for(options);
  char *path = follow_process(&session, &attachment, error);
  session_clear(&session);
  attachment_end(&attachment);
  return path;
}
