/* This process's profile: its identity, its file, its clock and its threads' records. */
#ifndef BMON_SIGSAFE_PROCESS_H
#define BMON_SIGSAFE_PROCESS_H

#include "../bmon_losses.h"
#include "state.h"

typedef struct {
  int pid; /* a child of vfork or of a bare clone sees its parent's here, and keeps off */
  uint64_t run_id;
  int64_t start_ns;
  int64_t cpu_before_ns; /* the process's clock when this profile began */
  BmonClock clock;
  _Atomic uint32_t flags;
  atomic_bool sampling;
  atomic_int threads;
  char host[65];
  char command[4096];
  BmonCount *overflow; /* takes the time that finds no room */
} Process;

extern Process process;

static inline bool process_is_ours(void) {
  return SYS(getpid) == process.pid;
}

static inline bool process_is_paused(void) {
  return process.flags & BMON_PROCESS_PAUSED;
}

/* Begins a profile, with no file yet. After fork it lets go of the parent's. */
void process_begin(bool forked);

/* Makes the process known as it starts. A recorded one adds itself to the roll, and the first of a
 * linked run creates its file. Signals must be blocked. */
void process_announce(void);

/* Gets a place for samples, unless there is one. False if that failed, which ends sampling with a
 * warning, or if another thread is at it. Signals must be blocked. */
bool process_open(void);

/* For a process that is about to change its user or root directory, and may then be unable to open
 * its file, or to create those of its children. It may wait, so it is not for the handler. */
void process_outlast_rights(void);

/* Whoever writes to the store does so between these, so that it can be finished safely. */
bool process_enter(void);
void process_leave(void);
bool process_has_writers(void);

/* Brings the times and flags in the file up to date. The second does so only now and then, and
 * returns whether it did. */
void process_refresh(void);
bool process_tick(Thread *thread);

/* Adds to a count from tree_count, or to process.overflow, and keeps the time of that. */
void process_count(BmonCount *count, uint64_t weight_ns, uint64_t samples);

/* Says why some CPU time has no samples. `cause` is from bmon_losses.h, and `detail` may be NULL.
 * The second names the cause of all that this process leaves unexplained. */
void process_note_loss(const char *cause, const char *detail, uint64_t weight_ns);
void process_note_rest(const char *cause, const char *detail);

void process_set_paused(bool paused);

/* The calling thread's record, with its name kept current; 0 if there is no room. */
BmonRef process_thread(Thread *thread);
void process_name_thread(Thread *thread);

/* Writes DIRECTORY/bmon.out.HOST-PID-TAG, with a random tag, to a buffer of PATH_MAX bytes. */
void process_file_name(char *path, const char *directory);

#endif
