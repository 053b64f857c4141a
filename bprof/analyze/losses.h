/* Why some of a profile is unsampled, in words, and what the user can do about it. */
#ifndef BPROF_ANALYZE_LOSSES_H
#define BPROF_ANALYZE_LOSSES_H

#include "model/profile.h"

/* The strings are interned. */
typedef struct {
  const char *cause;       /* a stable name */
  const char *description; /* a clause, such as "the program blocked the sampling signal" */
  const char *remedy;      /* another, in the imperative */
  double weight;
} LossRow;

/* An array of LossRow, one for each cause and the heaviest first. The weights add up to the
 * metric's `unsampled`; what nothing explains has the cause "unknown". */
GArray *losses_of(const Profile *profile, const Metric *metric);

/* A sentence to put before a report where over a tenth of the shown metric is unsampled, with the
 * main cause and its remedy; else NULL. The caller frees it. */
char *loss_alert(const Profile *profile);

#endif
