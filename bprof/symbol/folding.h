/* Recognizes functions with equal code that a linker's --icf, or a compiler, has made into one. */
#ifndef BPROF_SYMBOL_FOLDING_H
#define BPROF_SYMBOL_FOLDING_H

#include "symbol/symbols.h"

/* Such as "sum_a or sum_b", and interned. NULL if the symbol names one function only. */
const char *folded_names(const Symbols *symbols, const Symbol *symbol, bool keeps_mangled);

/* Whether one of the symbols that start with `symbol` stands for the function of that name. */
bool is_named_too(const Symbols *symbols, const Symbol *symbol, const char *name);

#endif
