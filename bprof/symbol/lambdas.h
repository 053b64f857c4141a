/* Tells apart the types of C++ lambdas, which DWARF leaves nameless. */
#ifndef BPROF_SYMBOL_LAMBDAS_H
#define BPROF_SYMBOL_LAMBDAS_H

#include "symbol/dies.h"

bool is_lambda(Dwarf_Die *type);

/* Its place, from 1, among the lambdas of its scope as the source has them. Unlike a line number,
 * that outlasts most edits. A NULL scope is the top of the unit. */
unsigned lambda_number(Dwarf_Die *type, Dwarf_Die *scope);

#endif
