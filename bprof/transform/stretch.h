/* Puts a profile's events on one axis of time, and keeps a stretch of it. */
#ifndef BPROF_TRANSFORM_STRETCH_H
#define BPROF_TRANSFORM_STRETCH_H

#include "model/profile.h"

/* A moment as the user gave it: after the run's start, or before its end. */
typedef struct {
  bool is_given, is_from_end;
  int64_t ns;
} Moment;

typedef struct {
  Moment from, to;
  bool keeps_epoch; /* events stay on the axis of their processes' start_ns, as bmon.out needs */
} StretchChoice;

static inline bool stretch_is_chosen(const StretchChoice *choice) {
  return choice->from.is_given || choice->to.is_given;
}

/* Makes each event count from the start of its run, and sets the profile's span and run_length_ns.
 * Runs that overlapped, as the ranks of an MPI job do, are one here. Others are laid over each
 * other.
 *
 * With a stretch chosen, it keeps only that, with a part of each event that crosses its ends, so
 * that adjoining stretches add up. Metrics without times and counted calls are then dropped; the
 * shown metric must have times. False, with nothing dropped, if no run has any of the stretch. */
bool select_stretch(Profile *profile, const StretchChoice *choice);

#endif
