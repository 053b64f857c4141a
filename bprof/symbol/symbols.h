/* The names of a module's code by its ELF symbol tables. */
#ifndef BPROF_SYMBOL_SYMBOLS_H
#define BPROF_SYMBOL_SYMBOLS_H

#include "elf/elf_file.h"

typedef struct {
  const char *name; /* as in the table, with any version or clone suffix */
  uint64_t start, end;
  bool is_sized; /* else `end` is a guess, or equal to `start` */
  bool is_local;
} Symbol;

typedef struct Symbols Symbols;

/* `debug_file` may be NULL. Both files must outlive the result. */
Symbols *symbols_read(const ElfFile *file, const ElfFile *debug_file);
void symbols_free(Symbols *symbols);

/* The best known of the symbols that cover an address, or NULL. A symbol ends where its size says,
 * so code whose name was stripped is not taken for its neighbour. */
const Symbol *symbols_at(Symbols *symbols, uint64_t address);

/* The symbols that another tool may print as `name`: mangled, or demangled with or without its
 * parameters. NULL if there are none. */
const GPtrArray *symbols_named(Symbols *symbols, const char *name);

/* Whether static functions have symbols too. */
bool symbols_are_complete(const Symbols *symbols);

#endif
