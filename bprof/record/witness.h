/* Tells a signal that was sent to bprof alone, which must be passed on, from one that was sent to
 * its whole process group, which the command has already. Nothing in the signal itself says which.
 * So an idle process stands in the group with the same signals blocked, and we see whether it has
 * the signal pending. It is a `cat`, so that killing bprof by name does not pass for the group. */
#ifndef BPROF_RECORD_WITNESS_H
#define BPROF_RECORD_WITNESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
  pid_t pid;        /* 0 while there is none */
  int input;        /* its end follows ours, however we die */
  uint64_t pending; /* signals that it or an earlier one got, and we have yet to ask about */
} Witness;

/* The signals of interest must be blocked. If no process can be started, it sees no signal. */
void witness_start(Witness *witness);
void witness_stop(Witness *witness);

/* Whether it too got this signal, which we have just taken. */
bool witness_received(Witness *witness, int signal_number);

#endif
