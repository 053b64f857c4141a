#include "elf/range_map.h"

#include "base/sort.h"

typedef struct {
  uint64_t start, end;
  uint32_t value;
  uint32_t rank;
} Range;

struct RangeMap {
  GArray *ranges;      /* from the first search on: sorted, with no overlaps */
  const Range *latest; /* the last answer, which is often the next one too */
  /* The addresses from the first range on are cut into equal blocks, about as many as there are
   * ranges. This gives the range at or before the start of each, which keeps a search short. */
  uint32_t *by_block;
  unsigned block_bits;
  uint64_t last_block;
};

RangeMap *range_map_new(void) {
  RangeMap *map = g_new0(RangeMap, 1);
  map->ranges = g_array_new(FALSE, FALSE, sizeof(Range));
  return map;
}

void range_map_free(RangeMap *map) {
  g_array_unref(map->ranges);
  g_free(map->by_block);
  g_free(map);
}

void range_map_add(RangeMap *map, uint64_t start, uint64_t end, uint32_t value) {
  Range range = {start, end, value, map->ranges->len};
  if (start < end)
    g_array_append_val(map->ranges, range);
}

/* `open` is ordered by rank. Nested ranges come outermost first, so the search is short. */
static void open_range(GArray *open, const Range *range) {
  guint place = open->len;
  while (place > 0 && g_array_index(open, Range, place - 1).rank > range->rank)
    place--;
  g_array_insert_vals(open, place, range, 1);
}

/* Gives the addresses from `start` to `end` to the winners among the open ranges. */
static void share_out(GArray *open, uint64_t start, uint64_t end, GArray *flat) {
  while (open->len > 0) {
    Range part = g_array_index(open, Range, open->len - 1);
    if (part.end <= start) {
      g_array_set_size(open, open->len - 1);
      continue;
    }
    if (start == end)
      return;
    part.start = start;
    start = part.end = MIN(part.end, end);
    g_array_append_val(flat, part);
  }
}

static bool has_overlaps(const GArray *sorted) {
  for (guint i = 1; i < sorted->len; i++)
    if (g_array_index(sorted, Range, i - 1).end > g_array_index(sorted, Range, i).start)
      return true;
  return false;
}

static void flatten(RangeMap *map) {
  sort_by_address(map->ranges, offsetof(Range, start));
  if (!has_overlaps(map->ranges))
    return;
  g_autoptr(GArray) ranges = map->ranges;
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Range));
  map->ranges = g_array_sized_new(FALSE, FALSE, sizeof(Range), ranges->len);
  for (guint i = 0; i < ranges->len; i++) {
    const Range *range = &g_array_index(ranges, Range, i);
    open_range(open, range);
    share_out(open, range->start, i + 1 < ranges->len ? range[1].start : UINT64_MAX, map->ranges);
  }
}

static bool holds(const Range *range, uint64_t address) {
  return address - range->start < range->end - range->start;
}

static void index_blocks(RangeMap *map) {
  const Range *ranges = &g_array_index(map->ranges, Range, 0);
  guint count = map->ranges->len, index = 0;
  uint64_t span = ranges[count - 1].start - ranges->start;
  while (span >> map->block_bits > count)
    map->block_bits++;
  map->last_block = span >> map->block_bits;
  map->by_block = g_new(uint32_t, map->last_block + 2);
  for (uint64_t block = 0; block <= map->last_block; block++) {
    while (index + 1 < count && ranges[index + 1].start - ranges->start <= block << map->block_bits)
      index++;
    map->by_block[block] = index;
  }
  map->by_block[map->last_block + 1] = count - 1;
}

static const Range *nearest_range(const RangeMap *map, uint64_t address) {
  const Range *range = &g_array_index(map->ranges, Range, 0);
  const uint32_t *bounds =
      &map->by_block[MIN((address - range->start) >> map->block_bits, map->last_block)];
  range += bounds[0];
  for (guint count = bounds[1] - bounds[0] + 1; count > 1; count -= count / 2)
    range += range[count / 2].start <= address ? count / 2 : 0;
  return range;
}

bool range_map_find(RangeMap *map, uint64_t address, uint32_t *value) {
  if (map->ranges->len == 0)
    return false;
  if (!map->by_block) {
    flatten(map);
    index_blocks(map);
  }
  if (!map->latest || !holds(map->latest, address))
    map->latest = nearest_range(map, address);
  if (!holds(map->latest, address))
    return false;
  if (value)
    *value = map->latest->value;
  return true;
}
