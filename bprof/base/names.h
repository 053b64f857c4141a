/* Function names in little room. */
#ifndef BPROF_BASE_NAMES_H
#define BPROF_BASE_NAMES_H

#include <stddef.h>

/* A printable name in `width` columns, for the caller to free. As far as it must, it loses its
 * return type, its parameters or its template arguments or both, its outer scopes, and last its
 * end. */
char *name_abbreviate(const char *printable, size_t width);

/* The same, followed by the first word in which it differs from a name that would look like it. */
char *name_abbreviate_apart(const char *printable, const char *rival, size_t width);

#endif
