/* What the user asked to have recorded. */
#ifndef BPROF_RECORD_REQUEST_H
#define BPROF_RECORD_REQUEST_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
  char **command;      /* ends with NULL; empty where a process is named instead */
  pid_t pid;           /* the running process to attach to, or 0 */
  int64_t duration_ns; /* how long to stay attached; 0 is until Ctrl-C or the process's exit */
  unsigned hz;         /* 0 leaves the rate to BPROF_HZ and the default */
  unsigned heap_bytes; /* between two samples of the heap, on average; 0 for none */
  unsigned repeats;    /* how often to run the command; 0 is once */
  bool wall;
  bool outside;                  /* the kernel is to sample, and not libbmon */
  const char *event;             /* to sample in place of CPU time, or NULL */
  const char *const *debug_dirs; /* ends with NULL */
} RecordOptions;

#endif
