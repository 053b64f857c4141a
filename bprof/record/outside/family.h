/* The target's processes and threads as they come and go: what each has mapped, and its CPU time.
 * Times are by CLOCK_MONOTONIC. */
#ifndef BPROF_RECORD_OUTSIDE_FAMILY_H
#define BPROF_RECORD_OUTSIDE_FAMILY_H

#include "model/profile.h"
#include "record/outside/plan.h"
#include "unwind/code_file.h"

/* A process. In the profile it begins anew at each exec. */
typedef struct {
  pid_t pid;
  Id process;
  GArray *mappings;
  GHashTable *tasks; /* by thread id */
  bool is_stale;     /* records were dropped, so its mappings may be out of date */
  bool is_gone;
  bool has_samples;       /* `process` has */
  bool keeps_command;     /* we know the words of its next program, which may end before we look */
  int64_t cpu_before_ns;  /* by its own clock, when `process` began */
  int64_t seen_ns;        /* when that clock was last read */
  int64_t ended_ns;       /* when its last thread left the counters; or 0 */
  double missed_alive_ns; /* what `process` had unsampled at the last look before that */
  const char *privileged_name; /* of the program that it went on to run, out of our sight */
} Member;

/* A thread. */
typedef struct {
  pid_t tid;
  const char *name;
  Id thread;       /* NO_ID before its first sample */
  int own_counter; /* a descriptor, once it has started another; see counters_keep_apart */
  GHashTable *counters, *traces; /* for the converter; or NULL */
} Task;

typedef struct {
  Profile *profile;
  const Plan *plan;
  UnwindTables *tables;
  GHashTable *members; /* by process id */
  GHashTable *modules; /* the id of each Module of the tables */
  int64_t epoch_ns;    /* the Unix epoch's distance from our clock's */
  unsigned task_count, ended_task_count;
  double unseen_ns; /* the most that processes can have run between our last look and their end */
  double missed_alive_ns;  /* the members' sum, which their ends cannot have caused */
  GArray *privileged;      /* Loss, for each process that has run out of our sight */
  GArray *spare_processes; /* ids of entries that may be used again */
  unsigned unlisted_count; /* how often one was */
} Family;

/* The profile and the plan must outlive the result. */
Family *family_new(Profile *profile, const Plan *plan);
void family_free(Family *family);

Id family_module(Family *family, const Module *module);

/* A command that has yet to call exec. */
void family_add_command(Family *family, pid_t pid, char **words, int64_t now);

/* A process that is not known yet is looked up in /proc, and counts from now. */
Member *family_member(Family *family, pid_t pid, int64_t now);
Task *family_task(Family *family, Member *member, pid_t tid);
Id family_thread(Family *family, Member *member, Task *task);

/* Reads its mappings and its program from /proc again. */
void family_refresh(Family *family, Member *member, int64_t now);

/* All that the processes have done so far is not to count. */
void family_begin(Family *family, int64_t now);

/* What the kernel's records tell. */
void family_fork(Family *family, Member *parent, Task *forker, pid_t pid, pid_t tid, int64_t time);
void family_exec(Family *family, Member *member, int64_t time);
void family_map(Family *family, Member *member, pid_t tid, Mapping *mapping, int64_t time);
void family_rename(Family *family, Task *task, const char *name);
void family_exit(Family *family, Member *member, pid_t tid, int64_t time);
void family_doubt_mappings(Family *family);

/* Reads each process's CPU clock, which is gone as soon as the process is. Call it right after
 * reading the rings: a process that was gone at the call before is forgotten. */
void family_read_clocks(Family *family, int64_t now);

/* Completes the profile's processes. */
void family_end(Family *family);

#endif
