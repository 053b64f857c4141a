/* The command's processes: starting it, passing signals on to it, and reaping its descendants. */
#ifndef BPROF_RECORD_COMMAND_H
#define BPROF_RECORD_COMMAND_H

#include "record/witness.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  pid_t pid;
  int status;           /* as a shell gives it, once has_ended is set */
  bool has_ended;       /* the command itself; descendants may outlive it */
  bool has_processes;   /* it or a descendant still runs */
  bool was_interrupted; /* a signal has asked us to finish */
  bool is_stopped;
  bool was_asked_to_stop; /* by a SIGTSTP that the command has not obeyed yet */
  bool had_terminal;      /* when it stopped, in a process group of its own */
  double cpu_ns;          /* of all the processes that have ended */
  GHashTable *strangers;  /* children that we had before, as for `2> >(tee log)`; may be NULL */
  Witness witness;
  sigset_t watched, given_mask;
  struct sigaction given_child_action;
} Command;

/* From here to command_release_signals, no catchable signal that asks for an end ends bprof. */
void command_hold_signals(Command *command);
void command_release_signals(Command *command);

/* On failure `status` is set. */
bool command_start(Command *command, char **words, char **environment, GError **error);

/* Deals with the next signal or ended process, or returns after the timeout. */
void command_wait(Command *command, int64_t timeout_ns);

#endif
