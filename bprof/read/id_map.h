/* From the ids that a file uses, which are mostly small but may be any number, to our own. */
#ifndef BPROF_READ_ID_MAP_H
#define BPROF_READ_ID_MAP_H

#include "model/profile.h"

typedef struct {
  GArray *small;     /* each Id plus one, so that a cleared entry is NO_ID */
  GHashTable *large; /* likewise */
} IdMap;

IdMap id_map_new(void);
void id_map_clear(IdMap *map);

/* False if the key is 0 or taken. */
bool id_map_add(IdMap *map, uint64_t key, Id id);

/* NO_ID if absent. */
static inline Id id_map_find(const IdMap *map, uint64_t key) {
  if (key < map->small->len)
    return g_array_index(map->small, Id, key) - 1;
  return GPOINTER_TO_UINT(g_hash_table_lookup(map->large, &key)) - 1;
}

#endif
