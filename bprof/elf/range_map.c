#include "elf/range_map.h"

#include <stdlib.h>

typedef struct {
  uint64_t start, end;
  uint32_t value;
  uint32_t rank;
} Range;

struct RangeMap {
  GArray *ranges;
  const Range *latest; /* the last answer, which is often the next one too */
  bool is_flat;        /* sorted, with no overlaps */
};

RangeMap *range_map_new(void) {
  RangeMap *map = g_new0(RangeMap, 1);
  map->ranges = g_array_new(FALSE, FALSE, sizeof(Range));
  return map;
}

void range_map_free(RangeMap *map) {
  g_array_unref(map->ranges);
  g_free(map);
}

void range_map_add(RangeMap *map, uint64_t start, uint64_t end, uint32_t value) {
  Range range = {start, end, value, map->ranges->len};
  if (start < end)
    g_array_append_val(map->ranges, range);
}

static int compare_starts(const void *a, const void *b) {
  const Range *first = a, *second = b;
  return (first->start > second->start) - (first->start < second->start);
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

static void flatten(RangeMap *map) {
  g_autoptr(GArray) ranges = map->ranges;
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Range));
  map->ranges = g_array_sized_new(FALSE, FALSE, sizeof(Range), ranges->len);
  map->is_flat = true;
  g_array_sort(ranges, compare_starts);
  for (guint i = 0; i < ranges->len; i++) {
    const Range *range = &g_array_index(ranges, Range, i);
    open_range(open, range);
    share_out(open, range->start, i + 1 < ranges->len ? range[1].start : UINT64_MAX, map->ranges);
  }
}

static int compare_address(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const Range *range = element;
  return (address >= range->end) - (address < range->start);
}

bool range_map_find(RangeMap *map, uint64_t address, uint32_t *value) {
  if (!map->is_flat)
    flatten(map);
  if (map->ranges->len == 0)
    return false;
  const Range *range =
      map->latest && compare_address(&address, map->latest) == 0
          ? map->latest
          : bsearch(&address, map->ranges->data, map->ranges->len, sizeof(Range), compare_address);
  map->latest = range;
  if (range && value)
    *value = range->value;
  return range;
}
