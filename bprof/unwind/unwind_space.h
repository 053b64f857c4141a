/* The memory and the loaded code of another process, which goes on running. */
#ifndef BPROF_UNWIND_UNWIND_SPACE_H
#define BPROF_UNWIND_UNWIND_SPACE_H

#include "unwind/unwind_table.h"

#include <sys/types.h>

typedef struct AddressSpace AddressSpace;

AddressSpace *space_new(UnwindTables *tables);
void space_free(AddressSpace *space);

/* Begins a new look, through one thread of the process: what was read before may have changed. */
void space_begin(AddressSpace *space, pid_t tid);

/* Reads the mappings again, unless this look has done so already; then it is false. */
bool space_refresh(AddressSpace *space);

bool space_read(AddressSpace *space, uint64_t address, void *bytes, size_t size);

typedef struct {
  UnwindTable *table; /* NULL for code that is from no readable file */
  uint64_t address;   /* in the table's terms, or else as given */
} Code;

/* False if nothing executable is known at that address. */
bool space_find_code(AddressSpace *space, uint64_t address, Code *code);

/* Where the thread's process has mapped the start of the file of this base name, or 0. */
uint64_t space_find_file(pid_t tid, const char *name);

/* Reads without a cache. Sets errno. */
bool read_memory_of(pid_t tid, uint64_t address, void *bytes, size_t size);

#endif
