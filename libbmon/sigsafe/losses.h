/* Why this process has CPU time without samples. The sums are kept here, so that they can be noted
 * before there is a file. process.h has the calls for the rest of libbmon. */
#ifndef BMON_SIGSAFE_LOSSES_H
#define BMON_SIGSAFE_LOSSES_H

#include "../bmon_format.h"

#include <stdbool.h>

/* `cause` must outlive the process. `flags` are a BmonLoss's. */
void losses_add(const char *cause, const char *detail, uint64_t weight_ns, uint32_t flags);

bool losses_exist(void);

/* Brings their records in the store up to date. */
void losses_write(BmonRef process);

/* Takes their records back, as the process has moved to another file. */
void losses_withdraw(void);

/* For a new child. */
void losses_forget(void);

#endif
