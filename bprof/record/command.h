/* The command's processes: starting it, passing signals on to it, and reaping its descendants. */
#ifndef BPROF_RECORD_COMMAND_H
#define BPROF_RECORD_COMMAND_H

#include "record/outcome.h"
#include "record/target.h"
#include "record/witness.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  Target target;
  CommandOutcome *outcome;
  int line; /* to the child while it is held */
  bool is_stopped;
  bool was_asked_to_stop; /* by a SIGTSTP that the command has not obeyed yet */
  bool had_terminal;      /* when it stopped, in a process group of its own */
  GHashTable *strangers;  /* children that we had before, as for `2> >(tee log)`; may be NULL */
  Witness witness;
  sigset_t watched, given_mask;
  struct sigaction given_child_action;
} Command;

/* From here to command_restore_signals, no catchable signal that asks for an end ends bprof. */
void command_hold_signals(Command *command);
void command_restore_signals(Command *command);

/* Makes the command's process, which is then held until it is released or cancelled. */
bool command_fork(Command *command, char **words, char **environment, GError **error);
bool command_release(Command *command, GError **error);
void command_cancel(Command *command);

/* Deals with one of the `watched` signals. */
void command_take_signal(Command *command, const siginfo_t *info);

/* The CPU time so far of all its processes, those that still run too. */
double command_cpu_ns(const Command *command);

#endif
