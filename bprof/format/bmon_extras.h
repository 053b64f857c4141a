/* What bprof's reader and writer of bmon.out agree on, beyond the layout. */
#ifndef BPROF_FORMAT_BMON_EXTRAS_H
#define BPROF_FORMAT_BMON_EXTRAS_H

#include "bmon_format.h"
#include "model/profile.h"

/* The largest file that is read or written, in bytes. */
#define BMON_SIZE_LIMIT (UINT64_C(2) << 30)

/* The outermost function of time that was counted after a process's file was full. */
#define OVERFLOW_FUNCTION "[profile full]"

#define BMON_ADDRESS_MASK ((UINT64_C(1) << BMON_ADDRESS_BITS) - 1)

/* What a count's flags say of its thread, and the other way. */
static inline Activity activity_of_count(uint32_t flags) {
  if (!(flags & BMON_COUNT_WAITING))
    return flags & BMON_COUNT_KERNEL ? ACTIVITY_KERNEL : ACTIVITY_RUNNING;
  if (flags & BMON_COUNT_BLOCKED)
    return ACTIVITY_BLOCKED;
  return flags & BMON_COUNT_RUNNABLE ? ACTIVITY_RUNNABLE : ACTIVITY_WAITING;
}

static inline uint32_t count_flags_of(Activity activity) {
  static const uint32_t FLAGS[] = {
      [ACTIVITY_KERNEL] = BMON_COUNT_KERNEL,
      [ACTIVITY_WAITING] = BMON_COUNT_WAITING,
      [ACTIVITY_BLOCKED] = BMON_COUNT_WAITING | BMON_COUNT_BLOCKED,
      [ACTIVITY_RUNNABLE] = BMON_COUNT_WAITING | BMON_COUNT_RUNNABLE,
  };
  return FLAGS[activity];
}

#endif
