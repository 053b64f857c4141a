/* Go's .debug_frame describes every function as a plain one, also those that begin a stack or
 * switch to another. Following it there would yield false callers, so we know those by name. */
#ifndef BPROF_UNWIND_GO_RUNTIME_H
#define BPROF_UNWIND_GO_RUNTIME_H

#include "elf/elf_file.h"

/* Maps the addresses of such functions to their FrameRole, by a Go program's symbols. */
RangeMap *go_runtime_roles(const ElfFile *file);

#endif
