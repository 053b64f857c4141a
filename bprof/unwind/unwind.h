/* Walks the stack of a blocked thread of another process, from the little that /proc tells of it
 * and without stopping it. */
#ifndef BPROF_UNWIND_UNWIND_H
#define BPROF_UNWIND_UNWIND_H

#include "unwind/process_memory.h"
#include "unwind/stack_walk.h"

/* The memory and the loaded code of a process that goes on running. */
typedef struct AddressSpace AddressSpace;

AddressSpace *space_new(UnwindTables *tables);
void space_free(AddressSpace *space);

typedef struct {
  uint64_t sp, pc;
  bool is_in_system_call;
  uint64_t arguments[6]; /* of that call */
} ThreadStop;

/* Replaces `places` with up to `depth_limit` of them, the innermost first. False if outer ones are
 * missing. The result holds only if the thread proves not to have run meanwhile. */
bool unwind_thread(AddressSpace *space, pid_t tid, const ThreadStop *stop, uint32_t depth_limit,
                   GArray *places);

#endif
