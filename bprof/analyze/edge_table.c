#include "analyze/edge_table.h"

#include "base/hash.h"

/* A key is the two ids in one pointer. GLib's own hash would keep only the lower one. */
G_STATIC_ASSERT(sizeof(void *) >= 2 * sizeof(Id));

static guint pair_hash(const void *key) {
  return hash_mix(0, (uintptr_t)key);
}

EdgeTable edge_table_new(void) {
  return (EdgeTable){g_array_new(FALSE, FALSE, sizeof(Edge)), g_hash_table_new(pair_hash, NULL)};
}

guint edge_table_find(EdgeTable *table, Id caller, Id callee) {
  void *key = (void *)((uintptr_t)caller << 32 | callee);
  guint known = GPOINTER_TO_UINT(g_hash_table_lookup(table->index, key));
  if (known)
    return known - 1;
  Edge edge = {.caller = caller, .callee = callee};
  g_array_append_val(table->edges, edge);
  g_hash_table_insert(table->index, key, GUINT_TO_POINTER(table->edges->len));
  return table->edges->len - 1;
}

GArray *edge_table_finish(EdgeTable *table) {
  g_hash_table_unref(table->index);
  return table->edges;
}
