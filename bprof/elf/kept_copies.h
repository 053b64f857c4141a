/* Copies of binaries that a report would not find at their paths: ones that were replaced or
 * deleted while they ran, or that lie in another mount namespace. They are kept for 30 days in the
 * user's cache directory, or in a temporary one where that cannot be written. */
#ifndef BPROF_ELF_KEPT_COPIES_H
#define BPROF_ELF_KEPT_COPIES_H

#include "elf/elf_file.h"

typedef enum { KEPT_BINARY, KEPT_DEBUG_FILE } KeptKind;

/* Keeps `file` as the module's binary or debug file. Returns the directory, interned; or NULL,
 * with a warning. */
const char *keep_copy(const ElfFile *file, const Module *module, KeptKind kind);

/* Appends each path at which there may be such a copy. The array owns them. */
void add_kept_paths(GPtrArray *paths, const Module *module, KeptKind kind);

#endif
