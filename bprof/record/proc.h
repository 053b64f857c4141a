/* What /proc tells of another process. Looking disturbs it in no way. */
#ifndef BPROF_RECORD_PROC_H
#define BPROF_RECORD_PROC_H

#include "unwind/unwind.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { THREAD_NAME_SIZE = 16 };

/* The scheduler's account of a thread. It is exact while the thread is blocked. */
typedef struct {
  int64_t running_ns;
  int64_t ready_ns; /* spent waiting for a CPU; each wait is added when it ends */
  int64_t turns;    /* how often it got a CPU */
} Schedule;

static inline bool schedule_is_unchanged(const Schedule *a, const Schedule *b) {
  return a->turns == b->turns && a->running_ns == b->running_ns;
}

/* How often a thread left the CPU, by cause. */
typedef struct {
  int64_t blocked, preempted;
} Switches;

typedef struct {
  pid_t pid;                  /* of its process */
  pid_t inner_pid, inner_tid; /* as it sees them, in its own PID namespace */
  bool has_our_ids;           /* each of its user and group ids is ours */
  bool is_runnable, has_ended;
  Switches switches;
} ThreadStatus;

typedef enum { THREAD_GONE, THREAD_FORBIDDEN, THREAD_RUNNABLE, THREAD_BLOCKED } ThreadState;

/* Replaces the pid_t entries of `tids`. */
void proc_threads(pid_t pid, GArray *tids);

/* Our children's ids as a set, or NULL where the kernel does not list them. */
GHashTable *proc_own_children(void);

/* Appends the ids of a thread's children, as pid_t. */
void proc_add_children(pid_t pid, pid_t tid, GArray *children);

/* The same for all the threads of a process. */
void proc_add_all_children(pid_t pid, GArray *children);

/* The command line, interned and with spaces between its words; NULL once the thread has ended. */
const char *proc_command(pid_t tid);

typedef enum {
  STAT_FLAGS = 9,
  STAT_MINOR_FAULTS = 10,
  STAT_MAJOR_FAULTS = 12,
  STAT_CHILDREN_USER_TIME = 16,
  STAT_CHILDREN_KERNEL_TIME = 17,
} StatField;

/* A number from /proc/PID/stat; 0 once the process is gone. */
uint64_t proc_stat_field(pid_t pid, StatField field);

/* The CPU time of a process and of the children that it has waited for, to a clock tick. */
double proc_cpu_ns(pid_t pid);

/* Whether it is gone, or is only left for its parent to wait for. */
bool proc_has_ended(pid_t pid);

/* Whether the kernel shows us its mappings. It asks the same of those who sample it. */
bool proc_may_examine(pid_t pid);

bool proc_status(pid_t pid, pid_t tid, ThreadStatus *status);
bool proc_schedule(pid_t pid, pid_t tid, Schedule *schedule);
void proc_thread_name(pid_t pid, pid_t tid, char name[THREAD_NAME_SIZE]);

/* For THREAD_BLOCKED, fills `stop` and the number of the system call, which is -1 for none. */
ThreadState proc_thread_state(pid_t pid, pid_t tid, ThreadStop *stop, long *call);

/* Bit N - 1 is signal N. */
uint64_t proc_pending_signals(pid_t pid);

#endif
