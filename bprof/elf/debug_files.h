/* Finds the files that hold a module's debug data, on this machine only. Each is checked against
 * a build id or checksum, so a file of another build is never used. `directories` are the user's,
 * which end with NULL and are searched ahead of the system's. */
#ifndef BPROF_ELF_DEBUG_FILES_H
#define BPROF_ELF_DEBUG_FILES_H

#include "elf/elf_file.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

bool elf_file_has_dwarf(const ElfFile *file);

/* A copy of a module, or else its debug file, for when the module is gone. */
ElfFile *find_module_copy(const Module *module, const char *const *directories);

/* By build id, then by .gnu_debuglink. The error is set only if the file names one that is not to
 * be had. */
ElfFile *find_debug_file(const ElfFile *file, const char *const *directories, GError **error);

/* The file into which dwz moved what several debug files share. The error is set only if `file`
 * needs one. */
ElfFile *find_shared_debug_file(const ElfFile *file, const char *const *directories,
                                GError **error);

#endif
