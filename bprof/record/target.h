/* What recorders know of the processes that they record: a command that bprof has started, or a
 * running process, with its descendants. command.c and attachment.c keep it up to date. */
#ifndef BPROF_RECORD_TARGET_H
#define BPROF_RECORD_TARGET_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
  pid_t pid;
  const char *name;     /* for messages */
  pid_t witness;        /* a child of ours that is no part of the run; or 0 */
  bool is_attached;     /* it ran before we came, and is not our child */
  bool has_ended;       /* the process itself; descendants may outlive it */
  bool has_processes;   /* it or a descendant still runs */
  bool was_interrupted; /* a signal has asked us to finish */
  int64_t end_ns;       /* the time of day at which a command itself ended; or 0 */
  double cpu_ns;        /* by the kernel's count, of a command's processes that have ended */
} Target;

#endif
