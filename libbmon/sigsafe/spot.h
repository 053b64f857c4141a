/* Tells from a signal's registers what the thread was doing. */
#ifndef BMON_SIGSAFE_SPOT_H
#define BMON_SIGSAFE_SPOT_H

#include "account.h"

#include <ucontext.h>

/* Where libc's code is, and its syscall(), by which a program may change its mask unseen. */
typedef struct {
  uintptr_t start, end, syscall;
} LibcCode;

extern LibcCode libc_code;

/* `in_own_mask_change` says that libbmon itself is setting the mask, so nothing was held back. */
Spot spot_of(const mcontext_t *context, bool in_own_mask_change);

#endif
