/* Sets what was sampled against what the kernel counted, and gives the causes of the difference. */
#ifndef BPROF_RECORD_OUTSIDE_BALANCE_H
#define BPROF_RECORD_OUTSIDE_BALANCE_H

#include "record/outside/converter.h"
#include "record/outside/counters.h"

/* What the kernel has charged the target with, apart from our counters. */
typedef struct {
  double reaped_ns; /* the CPU time of the target and of those it has waited for, as far as known */
  double faults;    /* as faults.h counts them */
} Usage;

/* Sets each metric's unsampled weight and losses, and warns of what the user can mend. `counted`
 * and `usage` cover the recording. */
void settle_balance(const Family *family, const Receipts *receipts, const CounterTotals *counted,
                    Usage usage);

#endif
