/* Builds a function's whole name from its DWARF entries, in the manner of a demangler:
 * "(anonymous namespace)::Parser::skip(char const*) const". gcc gives no linkage name to a C++
 * function that is local to its file, and an inlined one has no symbol either. Nothing in a name
 * depends on addresses or line numbers, so it is the same in another build. */
#ifndef BPROF_SYMBOL_QUALIFIED_NAMES_H
#define BPROF_SYMBOL_QUALIFIED_NAMES_H

#include "symbol/dies.h"

typedef struct QualifiedNames QualifiedNames;

QualifiedNames *qualified_names_new(void);
void qualified_names_free(QualifiedNames *names);

/* Owned by `names`. A C++ function's name has its parameters, unless it has C linkage. */
const char *qualified_name(QualifiedNames *names, Dwarf_Die *die, bool is_cplusplus);

#endif
