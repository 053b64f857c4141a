/* The callees and counts of a frame form a digital search tree, steered by the bits of a hash. It
 * only ever gains leaves, so one compare-and-swap adds a record, and memory follows the file. */
#include "tree.h"

#include "store.h"

/* The budget for times is spent in steps. During the first ones, each sample has a count of its
 * own. From then on, samples of one stack share a count if they lie in the same cell of a grid,
 * whose cells begin at 2^FINEST_CELL ns (a millisecond) and double with each step. */
enum { STEPS = 40, EXACT_STEPS = 16, FINEST_CELL = 20 };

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
  Node *node = store_reserve(kind == BMON_FRAME ? sizeof(BmonFrame) : sizeof(BmonTimedCount));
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

bool tree_enter(Trail *trail, TrailFrame *frames, size_t depth, BmonRef *leaf) {
  for (size_t i = trail->entered; i < depth; trail->entered = ++i) {
    frames[i].ref = find_node(i ? frames[i - 1].ref : 0, BMON_FRAME, frames[i].place);
    if (!frames[i].ref)
      return false;
  }
  *leaf = depth ? frames[depth - 1].ref : 0;
  return true;
}

BmonCount *tree_count(BmonRef leaf, BmonRef thread, uint32_t flags) {
  uint64_t key = (uint64_t)(flags | BMON_COUNT_TIMED) << 32 | thread;
  BmonRef count = find_node(leaf, BMON_COUNT, key);
  return count ? store_at(count) : NULL;
}

static bool may_cover(const BmonTimedCount *count, uint64_t moment_ns) {
  if (!count->from_ns)
    return true;
  unsigned step = store_times_spent(STEPS);
  return step >= EXACT_STEPS &&
         (count->from_ns ^ moment_ns) >> (FINEST_CELL + step - EXACT_STEPS) == 0;
}

static BmonTimedCount *repeat_count(const BmonCount *first) {
  BmonTimedCount *added = store_reserve_time();
  if (added) {
    added->count.leaf = first->leaf;
    added->count.thread = first->thread;
    added->count.flags = first->flags;
    store_publish(added, BMON_COUNT);
  }
  return added;
}

/* The end moves first, so that the stretch is never reversed. Several threads may be at this, in
 * the count that takes the overflow. */
static void cover(BmonTimedCount *count, uint64_t moment_ns) {
  _Atomic uint64_t *from = (_Atomic uint64_t *)&count->from_ns;
  _Atomic uint64_t *to = (_Atomic uint64_t *)&count->to_ns;
  uint64_t end = *to, unset = 0;
  while (end < moment_ns && !atomic_compare_exchange_weak(to, &end, moment_ns))
    continue;
  atomic_compare_exchange_strong(from, &unset, moment_ns);
}

void tree_add(BmonCount *first, uint64_t weight_ns, uint64_t samples, uint64_t moment_ns) {
  /* A count has no children, so that link names its latest repeat. */
  _Atomic BmonRef *latest = &store_links(store_ref(first))->children;
  BmonRef ref = atomic_load_explicit(latest, memory_order_acquire);
  BmonTimedCount *count = ref ? store_at(ref) : (BmonTimedCount *)first;
  BmonTimedCount *added = may_cover(count, moment_ns) ? NULL : repeat_count(first);
  if (added) {
    count = added;
    atomic_store_explicit(latest, store_ref(added), memory_order_release);
  }
  cover(count, moment_ns);
  __atomic_fetch_add(&count->count.weight_ns, weight_ns, __ATOMIC_RELEASE);
  __atomic_fetch_add(&count->count.samples, samples, __ATOMIC_RELAXED);
}
