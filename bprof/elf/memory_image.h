/* ELF files that exist only in a process's memory: the vDSO, or a library that has been deleted. */
#ifndef BPROF_ELF_MEMORY_IMAGE_H
#define BPROF_ELF_MEMORY_IMAGE_H

#include "elf/elf_file.h"

/* Opens a copy of `bytes`, which are the loaded segments of a 64-bit file, each at its offset in
 * that file. The result has no sections, since those are not loaded. NULL if they are not ELF. */
ElfFile *elf_file_from_memory(const void *bytes, size_t size);

#endif
