/* What bprof's reader and writer of bmon.out agree on, beyond the layout. */
#ifndef BPROF_FORMAT_BMON_EXTRAS_H
#define BPROF_FORMAT_BMON_EXTRAS_H

#include "bmon_format.h"

/* The largest file that is read or written, in bytes. */
#define BMON_SIZE_LIMIT (UINT64_C(2) << 30)

/* The outermost function of time that was counted after a process's file was full. */
#define OVERFLOW_FUNCTION "[profile full]"

#define BMON_ADDRESS_MASK ((UINT64_C(1) << BMON_ADDRESS_BITS) - 1)

#endif
