/* The callees and counts of a frame form a digital search tree, steered by the bits of a hash. It
 * only ever gains leaves, so one compare-and-swap adds a record, and memory follows the file. */
#include "tree.h"

#include "store.h"

/* How frames and counts both begin. */
typedef struct {
  BmonRecord record;
  BmonRef parent;
  uint64_t key;
} __attribute__((may_alias)) Node;

_Static_assert(offsetof(BmonFrame, place) == offsetof(Node, key) &&
                   offsetof(BmonCount, thread) == offsetof(Node, key),
               "the key of a node");

static BmonRef add_node(BmonRef parent, BmonKind kind, uint64_t key) {
  Node *node = store_reserve(kind == BMON_FRAME ? sizeof(BmonFrame) : sizeof(BmonCount));
  if (!node)
    return 0;
  node->parent = parent;
  node->key = key;
  store_publish(node, kind);
  return store_ref(node);
}

/* The loser of a race may leave an unused record behind, which readers do not mind. */
static inline BmonRef find_node(BmonRef parent, BmonKind kind, uint64_t key) {
  _Atomic BmonRef *link = &store_links(parent)->children;
  BmonRef added = 0;
  for (uint64_t path = mix(key);; path <<= 1) {
    BmonRef ref = atomic_load_explicit(link, memory_order_acquire);
    if (!ref) {
      if (!added)
        added = add_node(parent, kind, key);
      if (!added || atomic_compare_exchange_strong(link, &ref, added))
        return added;
    }
    const Node *node = store_at(ref);
    if (node->key == key && node->record.kind == kind)
      return ref;
    link = &store_links(ref)->sides[path >> 63];
  }
}

BmonCount *tree_count(const uint64_t *places, size_t depth, BmonRef thread, uint32_t flags) {
  BmonRef frame = 0;
  while (depth > 0) {
    frame = find_node(frame, BMON_FRAME, places[--depth]);
    if (!frame)
      return NULL;
  }
  BmonRef count = find_node(frame, BMON_COUNT, (uint64_t)flags << 32 | thread);
  return count ? store_at(count) : NULL;
}
