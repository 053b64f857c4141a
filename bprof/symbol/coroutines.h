/* gcc moves the body of a C++ coroutine into functions of its own making. All that tells whose they
 * are is the type of their one parameter, which is named "LINKAGE_NAME.Frame". */
#ifndef BPROF_SYMBOL_COROUTINES_H
#define BPROF_SYMBOL_COROUTINES_H

#include "symbol/dies.h"

/* Both give the coroutine's linkage name, for the caller to free; NULL for any other function. */
char *coroutine_of_entry(Dwarf_Die *function);
char *coroutine_of_symbol(const char *symbol);

#endif
