/* Sets what was sampled against what the kernel counted, and gives the causes of the difference. */
#ifndef BPROF_RECORD_OUTSIDE_BALANCE_H
#define BPROF_RECORD_OUTSIDE_BALANCE_H

#include "record/outside/converter.h"
#include "record/outside/counters.h"

/* Sets each metric's unsampled weight and losses, and warns of what the user can mend. `counted`
 * covers the recording. `reaped_ns` is the CPU time of a command's ended processes, or 0. */
void settle_balance(const Family *family, const Receipts *receipts, const CounterTotals *counted,
                    double reaped_ns);

#endif
