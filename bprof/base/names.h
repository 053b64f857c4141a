/* Function names in little room. */
#ifndef BPROF_BASE_NAMES_H
#define BPROF_BASE_NAMES_H

#include <stddef.h>

/* A printable name in `width` columns, for the caller to free. As far as it must, it loses its
 * template arguments and return type, then its parameters, its outer scopes, and last its end. */
char *name_abbreviate(const char *printable, size_t width);

#endif
