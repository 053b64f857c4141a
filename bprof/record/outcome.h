/* How a recorded command has ended, in a form that a signal handler may read at any time. */
#ifndef BPROF_RECORD_OUTCOME_H
#define BPROF_RECORD_OUTCOME_H

#include <signal.h>
#include <sys/wait.h>

typedef struct {
  volatile sig_atomic_t pid; /* 0 unless the command was started */
  volatile sig_atomic_t has_ended;
  volatile sig_atomic_t status; /* what bprof must exit with, also where it was not started */
} CommandOutcome;

/* A status from wait(), as a shell gives it. */
static inline int shell_status(int wait_status) {
  enum { SIGNAL_BASE = 128 };
  return WIFSIGNALED(wait_status) ? SIGNAL_BASE + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

#endif
