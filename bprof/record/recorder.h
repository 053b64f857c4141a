/* The interface between record.c and each way of measuring. A recorder's own structure begins with
 * a Recorder. Its functions are called in the order below, from one thread, and any but `free`
 * may be NULL. Recorders fill the model; they write no profile and wait for nothing. */
#ifndef BPROF_RECORD_RECORDER_H
#define BPROF_RECORD_RECORDER_H

#include "model/profile.h"
#include "record/request.h"
#include "record/target.h"

#include <poll.h>

/* From `attend`: only a descriptor calls for more work. */
#define RECORDER_NOTHING_DUE INT64_MAX

typedef struct Recorder Recorder;

typedef struct {
  /* Returns the environment that a command is to get, in the manner of g_environ_setenv. */
  char **(*edit_environment)(Recorder *recorder, char **environment);

  /* A command is now held between fork and exec; an attached process runs. The command keeps its
   * own limits, whatever is done to ours here. After a failure only `free` is called. */
  bool (*start)(Recorder *recorder, const Target *target, GError **error);

  /* Does what is due. It is called before each wait, so also when nothing is, and returns the
   * nanoseconds after which it must be called again. */
  int64_t (*attend)(Recorder *recorder);

  /* Empties buffers that would overflow. Another recorder calls it during long work. */
  void (*keep_up)(Recorder *recorder);

  /* Whether this process has turned sampling off for now. */
  bool (*is_paused)(Recorder *recorder, pid_t pid);

  /* Ends the measuring. All recorders stop, the last first, before any fills, which takes longer.
   */
  void (*stop)(Recorder *recorder);

  /* Adds what it measured. The first recorder gets a new profile, and adds the processes, start_ns,
   * and CPU time or the event; the recorder of waiting time then adds wall time to that. False
   * without an error means that a warning has said why there is no profile. */
  bool (*fill)(Recorder *recorder, const Target *target, Profile *profile, GError **error);

  /* The filled profile could not be written, so any files that hold its data must stay. */
  void (*keep_files)(Recorder *recorder);

  void (*free)(Recorder *recorder);
} RecorderClass;

struct Recorder {
  const RecorderClass *class;
  /* NULL, or its own array of struct pollfd, which it may change at any time. The loop waits on
   * them, and sets their revents for the next `attend`. A negative fd is skipped. */
  GArray *descriptors;
};

#endif
