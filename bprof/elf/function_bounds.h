/* Where a file's functions start and end, by its .eh_frame, which stripping leaves in place. */
#ifndef BPROF_ELF_FUNCTION_BOUNDS_H
#define BPROF_ELF_FUNCTION_BOUNDS_H

#include "elf/elf_file.h"

typedef struct FunctionBounds FunctionBounds;

/* Reads nothing until the first search. `file` must outlive the result. */
FunctionBounds *function_bounds_new(const ElfFile *file);
void function_bounds_free(FunctionBounds *bounds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FunctionBounds, function_bounds_free)

/* False for code without unwind data. `end` is one past the last byte. The cold part of a function
 * counts as a function of its own, and a whole table of PLT stubs as one. */
bool function_bounds_at(FunctionBounds *bounds, uint64_t address, uint64_t *start, uint64_t *end);

#endif
