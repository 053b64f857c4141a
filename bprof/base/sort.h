#ifndef BPROF_BASE_SORT_H
#define BPROF_BASE_SORT_H

#include <glib.h>

/* Sorts by a uint64_t that lies `key_offset` bytes into each element, and keeps equal ones in their
 * order. On the long tables of a binary it takes a fraction of the time of g_array_sort. */
void sort_by_address(GArray *array, size_t key_offset);

#endif
