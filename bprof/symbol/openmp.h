/* Finds the function that an OpenMP region was written in. Before release 17, clang calls each
 * region ".omp_outlined." and does not say whose it is. */
#ifndef BPROF_SYMBOL_OPENMP_H
#define BPROF_SYMBOL_OPENMP_H

#include "symbol/line_tables.h"
#include "symbol/scopes.h"
#include "symbol/symbols.h"

#define REGION_SUFFIX ".omp_outlined"

/* Whether a symbol or entry has such a name. NULL has not. */
bool is_ownerless_region(const char *name);

/* The scope of the user's function, among those of the region's unit; or NULL. */
Scope *region_owner(const Scopes *scopes, LineTable *table, const ElfFile *code, Scope *region);

/* The same without debug data: the function whose code starts the region; or NULL. */
const Symbol *region_owner_symbol(Symbols *symbols, const ElfFile *code, const Symbol *region);

#endif
