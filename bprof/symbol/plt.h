/* Names the stubs through which a module calls other modules, as "memcpy@plt". */
#ifndef BPROF_SYMBOL_PLT_H
#define BPROF_SYMBOL_PLT_H

#include "elf/elf_file.h"

/* A table from the address of each slot in the global offset table to the name of the function that
 * fills it. The names belong to the file; the caller frees the table. */
GHashTable *plt_read_slots(const ElfFile *file);

/* Appends a Symbol for each stub, on x86-64 and aarch64. Their names are interned. */
void plt_add_symbols(const ElfFile *file, GArray *symbols);

#endif
