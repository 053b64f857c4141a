#ifndef BPROF_BASE_ARRAYS_H
#define BPROF_BASE_ARRAYS_H

#include <glib.h>

/* Gives a further element of a GArray that g_array_sized_new made large enough. For the loops that
 * run once for each instruction or row, where g_array_append_val would take most of the time. */
#define ARRAY_ADD_RESERVED(array, Type) (&g_array_index(array, Type, (array)->len++))

#endif
