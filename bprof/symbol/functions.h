/* Makes the profile's functions from DWARF's entries. */
#ifndef BPROF_SYMBOL_FUNCTIONS_H
#define BPROF_SYMBOL_FUNCTIONS_H

#include "symbol/line_tables.h"
#include "symbol/scopes.h"
#include "symbol/symbols.h"

typedef struct Functions Functions;

Functions *functions_new(const SourceFiles *files, LineTables *tables);
void functions_free(Functions *functions);

/* The function of which a scope is a copy. `symbol` is the one that covers a real function, or
 * NULL. */
Id function_of_scope(Functions *functions, Scope *scope, const Symbol *symbol);

/* The function that stands for the OpenMP regions of another, named as newer clang names them. */
Id function_of_region(Functions *functions, Id owner);

/* The function of code that has lines but no entry. */
Id function_of_symbol(Functions *functions, LineTable *table, const Symbol *symbol);

#endif
