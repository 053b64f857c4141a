/* How a profile was recorded, over all its processes. Only bmon.out says. */
#ifndef BPROF_ANALYZE_RECORDING_H
#define BPROF_ANALYZE_RECORDING_H

#include "model/profile.h"

typedef struct {
  double cpu_ns, paused_ns, overflow_ns;
  double elapsed_ns;  /* of the longest-lived process */
  double asked_hz;    /* the mean by CPU time; 0 if unknown */
  double achieved_hz; /* samples for each second of the program's own CPU time; 0 if unknown */
  unsigned runs;
  bool uses_perf_clock, perf_was_refused;
  bool has_copied_stacks; /* some process was recorded from outside */
} Recording;

Recording recording_of(const Profile *profile);

/* The same profile showing CPU time, where it now shows wall time; the rest of that is waiting.
 * `running` borrows everything from `profile`, and is not freed. */
bool running_part_of(const Profile *profile, Profile *running);

#endif
