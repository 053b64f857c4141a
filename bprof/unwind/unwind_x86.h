/* What x86-64 machine code tells of a frame whose frame pointer /proc has not told us. */
#ifndef BPROF_UNWIND_UNWIND_X86_H
#define BPROF_UNWIND_UNWIND_X86_H

#include "unwind/unwind_space.h"

/* In run-time addresses. */
typedef struct {
  uint64_t start, end;
} Extent;

/* That of the function around an address. */
bool find_function(AddressSpace *space, uint64_t address, Extent *function);

/* How many bytes the function's prologue sets aside for its variables, at the least. */
uint64_t x86_variables_size(AddressSpace *space, Extent function, uint64_t pc);

/* Whether `address` follows a call instruction that can have led to the function, or is where a
 * signal handler returns to. With an empty extent, any call will do. */
bool x86_returns_from(AddressSpace *space, uint64_t address, Extent function);

#endif
