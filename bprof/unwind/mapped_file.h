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

/* The debug file of a binary in another mount namespace is in that namespace too, and can be
 * reached only while the process lives. NULL if there is none, or if a report will find it by
 * itself. */
ElfFile *open_foreign_debug_file(pid_t tid, const ElfFile *file, const Mapping *mapping);

/* Keeps a copy of a file, and of any such debug file, unless a report will find it at the module's
 * path. Returns the directory of the copy, or NULL. */
const char *keep_mapped_file(const ElfFile *file, const ElfFile *debug_file, const Module *module);

#endif
