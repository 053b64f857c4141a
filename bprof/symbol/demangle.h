/* From linkage names to the names that programmers write. The caller frees each result. */
#ifndef BPROF_SYMBOL_DEMANGLE_H
#define BPROF_SYMBOL_DEMANGLE_H

#include "model/profile.h"
#include <glib.h>

typedef enum { WITH_PARAMETERS, WITHOUT_PARAMETERS } DemangleStyle;

/* Whether a name is in the mangled form of C++ or Rust. */
bool is_mangled(const char *name);

/* NULL for a name that is not a mangled one of C++, Rust or a gfortran module. */
char *demangle(const char *name, DemangleStyle style);

/* The function that a symbol is a part, copy or version of: "f" for "f.part.0.cold" and for
 * "f@@GLIBC_2.2.5". */
char *symbol_function_name(const char *symbol);

/* Whether a symbol is a piece that the compiler cut out of a function, for the rest to call. */
bool symbol_is_piece(const char *symbol);

/* Whether two names, mangled or not, read the same. */
bool names_read_alike(const char *first, const char *second);

/* Gives C++, Rust and Fortran functions of any profile their readable names. */
void demangle_functions(Profile *profile);

/* The other way, for --no-demangle: each function that has a linkage name goes by it. */
void use_linkage_names(Profile *profile);

#endif
