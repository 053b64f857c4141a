/* From linkage names to the names that programmers write. The caller frees each result. */
#ifndef BPROF_SYMBOL_DEMANGLE_H
#define BPROF_SYMBOL_DEMANGLE_H

#include <glib.h>
#include <stdbool.h>

typedef enum { WITH_PARAMETERS, WITHOUT_PARAMETERS } DemangleStyle;

/* Whether a name is in the mangled form of C++ or Rust. */
bool is_mangled(const char *name);

/* NULL for a name that is not a mangled one of C++, Rust or a gfortran module. */
char *demangle(const char *name, DemangleStyle style);

/* The function that a symbol is a part, copy or version of: "f" for "f.part.0.cold" and for
 * "f@@GLIBC_2.2.5". */
char *symbol_function_name(const char *symbol);

#endif
