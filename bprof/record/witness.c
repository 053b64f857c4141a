#include "record/witness.h"

#include "record/proc.h"

#include <glib.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* timeout(1) and service managers signal us first, and the rest a moment later. */
enum { SENDER_DELAY_US = 20000 };

void witness_start(Witness *witness) {
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                      G_SPAWN_STDERR_TO_DEV_NULL;
  if (!g_spawn_async_with_pipes("/", (char *[]){"cat", NULL}, (char *[]){NULL}, flags, NULL, NULL,
                                &witness->pid, &witness->input, NULL, NULL, NULL))
    witness->pid = 0;
}

void witness_stop(Witness *witness) {
  if (witness->pid == 0)
    return;
  close(witness->input);
  if (waitpid(witness->pid, NULL, WNOHANG) == 0) {
    kill(witness->pid, SIGKILL);
    waitpid(witness->pid, NULL, 0);
  }
  witness->pid = 0;
}

static void discard_pending(int signal_number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal_number);
  sigtimedwait(&set, NULL, &(struct timespec){0});
}

bool witness_received(Witness *witness, int signal_number) {
  if (witness->pid == 0)
    return false;
  g_usleep(SENDER_DELAY_US);
  witness->pending |= proc_pending_signals(witness->pid);
  uint64_t bit = UINT64_C(1) << (signal_number - 1);
  if (!(witness->pending & bit))
    return false;
  /* A pending signal cannot be taken back, so the next one needs a new witness. */
  witness->pending &= ~bit;
  witness_stop(witness);
  witness_start(witness);
  discard_pending(signal_number); /* the group's copy, where we were also signalled alone */
  return true;
}
