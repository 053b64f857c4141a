#include "read/id_map.h"

#include "base/hash.h"

enum { SMALL_KEY_LIMIT = 1 << 22 };

/* g_int64_hash of older GLib drops the upper half. */
static guint hash_key(const void *key) {
  return hash_mix(0, *(const uint64_t *)key);
}

IdMap id_map_new(void) {
  return (IdMap){.small = g_array_new(FALSE, TRUE, sizeof(Id)),
                 .large = g_hash_table_new_full(hash_key, g_int64_equal, g_free, NULL)};
}

void id_map_clear(IdMap *map) {
  g_array_unref(map->small);
  g_hash_table_unref(map->large);
}

bool id_map_add(IdMap *map, uint64_t key, Id id) {
  if (key == 0 || id_map_find(map, key) != NO_ID)
    return false;
  if (key >= SMALL_KEY_LIMIT)
    return g_hash_table_insert(map->large, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(id + 1));
  if (key >= map->small->len)
    g_array_set_size(map->small, key + 1);
  g_array_index(map->small, Id, key) = id + 1;
  return true;
}
