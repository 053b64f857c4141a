/* Finds DWARF's functions by their symbols, for code whose address cannot tell them apart. */
#ifndef BPROF_SYMBOL_DEFINITIONS_H
#define BPROF_SYMBOL_DEFINITIONS_H

#include "symbol/dies.h"

/* The symbol of the function that a scope calls just before this address, or NULL. */
const char *name_called_before(Dwarf_Die *scope, uint64_t return_address);

/* Maps the symbol of each function that a unit defines to a copy of its entry. A name that several
 * static functions bear maps to NULL. */
void index_definitions(Dwarf_Die *unit, GHashTable *definitions);

#endif
