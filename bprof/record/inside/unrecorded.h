/* The CPU time of a run that none of its files holds, and the causes of that. */
#ifndef BPROF_RECORD_INSIDE_UNRECORDED_H
#define BPROF_RECORD_INSIDE_UNRECORDED_H

#include "model/profile.h"

typedef struct {
  const GArray *entries;   /* from roll_entries */
  const GArray *unentered; /* from lookout_finish */
  double kernel_ns;        /* the kernel's count for the processes that were waited for */
} RunEvidence;

/* Adds that time to the profile's unsampled time, with its causes. Returns its heaviest loss, with
 * the weight of them all. */
Loss explain_unrecorded_time(Profile *run, const RunEvidence *evidence);

#endif
