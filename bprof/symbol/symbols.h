/* The names of a module's code by its ELF symbol tables. */
#ifndef BPROF_SYMBOL_SYMBOLS_H
#define BPROF_SYMBOL_SYMBOLS_H

#include "elf/elf_file.h"
#include "symbol/symbol.h"

typedef struct Symbols Symbols;

/* `debug_file` may be NULL. Both files must outlive the result. */
Symbols *symbols_read(const ElfFile *file, const ElfFile *debug_file);
void symbols_free(Symbols *symbols);

/* The best known of the symbols that cover an address, or NULL. A symbol ends where its size says,
 * so code whose name was stripped is not taken for its neighbour. */
const Symbol *symbols_at(Symbols *symbols, uint64_t address);

/* How many symbols start where `symbol` does, itself included. `*first` is the first of them. */
guint symbols_sharing_start(const Symbols *symbols, const Symbol *symbol, const Symbol **first);

/* The symbols that another tool may print as `name`: mangled, or demangled with or without its
 * parameters. NULL if there are none. */
const GPtrArray *symbols_named(Symbols *symbols, const char *name);

/* Where the function that the module exports by this name starts. 0 if there is none, or if the
 * loader picks one of several. */
uint64_t symbols_export(Symbols *symbols, const char *name);

/* Whether static functions have symbols too. */
bool symbols_are_complete(const Symbols *symbols);

#endif
