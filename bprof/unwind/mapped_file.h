/* Opens the very file that a process has mapped. Its path may by now name another file or none, or
 * hold only in the process's own mount namespace. */
#ifndef BPROF_UNWIND_MAPPED_FILE_H
#define BPROF_UNWIND_MAPPED_FILE_H

#include "elf/elf_file.h"
#include "unwind/mappings.h"

/* The mapping's path, without the kernel's mark for a deleted file. Interned. */
const char *mapped_path(const Mapping *mapping);

/* `mapped_ns` is when it was mapped, since the Unix epoch, or 0 if it is known to be mapped now.
 * NULL if the file cannot be had. */
ElfFile *open_mapped_file(pid_t tid, const Mapping *mapping, int64_t mapped_ns);

/* Whether it is the executable that the thread runs now. */
bool is_program_of(pid_t tid, const Mapping *mapping);

/* The next best: the file's loaded part, from memory. It serves to unwind, but has no symbols. */
ElfFile *open_mapped_image(pid_t tid, const Mapping *mapping);

/* Keeps a copy of it, and of its debug file, unless a report will find it at the module's path.
 * Returns the directory of the copy, or NULL. */
const char *keep_mapped_file(pid_t tid, const ElfFile *file, const Module *module);

#endif
