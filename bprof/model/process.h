/* Who was profiled, and how. Only bmon.out has processes; other formats may still have threads. */
#ifndef BPROF_MODEL_PROCESS_H
#define BPROF_MODEL_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

/* An index into one of a profile's tables. */
typedef uint32_t Id;
#define NO_ID UINT32_MAX

/* How fast the machine ran: see BmonPace. Two of them add up. */
typedef struct {
  double probes, rate_sum;
} Pace;

/* 0 if it is unknown. */
static inline double pace_mean(Pace pace) {
  return pace.probes > 0 ? pace.rate_sum / pace.probes : 0;
}

typedef struct {
  const char *command;
  const char *host;
  Id program; /* a module, or NO_ID */
  uint32_t pid;
  uint64_t run_id;
  int64_t start_ns; /* since the Unix epoch */
  int64_t latest_ns;
  uint64_t period_ns; /* as asked */
  uint32_t depth_limit;
  uint64_t cpu_ns; /* by the process's own clock, pauses left out */
  uint64_t paused_ns;
  uint64_t cpu_samples; /* taken in cpu_ns, which gives the achieved rate */
  uint64_t sampled_ns;  /* the weight of those samples, before any filter */
  uint64_t overflow_ns; /* sampled, but with no room left for its stacks */
  Pace pace;
  bool is_first;   /* it began its run */
  bool has_exited; /* else it was killed, called exec or _exit, or still runs */
  bool uses_perf_clock;
  bool perf_was_refused;
  bool signal_was_lost;
  bool has_wall_time;
  bool is_from_outside; /* sampled through the kernel's ring buffers, and not by libbmon */
} Process;

static inline uint64_t process_unsampled_ns(const Process *process) {
  return process->cpu_ns > process->sampled_ns ? process->cpu_ns - process->sampled_ns : 0;
}

typedef struct {
  const char *name; /* NULL if unknown */
  uint32_t tid;     /* 0 if unknown */
  uint32_t pid;
  Id process; /* or NO_ID */
  /* These two are set by find_start_routines, and are no part of the thread's identity. */
  const char *start_routine; /* or NULL */
  bool has_inherited_name;   /* the program gave it none of its own */
} Thread;

/* What tells a thread from the others best: its name, or else its start routine. May be NULL. */
static inline const char *thread_label(const Thread *thread) {
  return thread->has_inherited_name && thread->start_routine ? thread->start_routine : thread->name;
}

#endif
