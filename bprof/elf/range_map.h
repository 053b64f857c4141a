/* Finds which of many address ranges holds an address. Of ranges that overlap, the one that was
 * added last wins. All adding must come before the first search. */
#ifndef BPROF_ELF_RANGE_MAP_H
#define BPROF_ELF_RANGE_MAP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct RangeMap RangeMap;

RangeMap *range_map_new(void);
void range_map_free(RangeMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RangeMap, range_map_free)

/* `end` is one past the last address. */
void range_map_add(RangeMap *map, uint64_t start, uint64_t end, uint32_t value);

/* `value` may be NULL. */
bool range_map_find(RangeMap *map, uint64_t address, uint32_t *value);

#endif
