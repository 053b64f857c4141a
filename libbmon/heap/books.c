#include "books.h"

#include "../sigsafe/store.h"

#include <sys/mman.h>

enum { ALLOC_SPACE, ALLOC_OBJECTS, PEAK_SPACE, INUSE_SPACE, INUSE_OBJECTS, METRIC_COUNT };
enum { SITES_AT_ONCE = 4096 };

struct AllocationSite {
  BmonCount *values[METRIC_COUNT];
  double allocated_squares, live_squares; /* of the blocks that each pick stands for */
  bool has_changed;                       /* since the last peak */
  AllocationSite *next_changed;
};

uint8_t picked_filter[1 << PICKED_FILTER_BITS];

static struct {
  WordTable sites, blocks;
  AllocationSite *spare, *changed;
  size_t spare_count;
  uint64_t live_bytes, peak_bytes;
  int named_metrics;
} books;

bool books_open(uint64_t mean_bytes) {
  static const char *const TEXTS[METRIC_COUNT][2] = {{BMON_ALLOC_SPACE, "bytes"},
                                                     {BMON_ALLOC_OBJECTS, "count"},
                                                     {BMON_PEAK_SPACE, "bytes"},
                                                     {BMON_INUSE_SPACE, "bytes"},
                                                     {BMON_INUSE_OBJECTS, "count"}};
  for (; books.named_metrics < METRIC_COUNT; books.named_metrics++) {
    const char *name = TEXTS[books.named_metrics][0], *unit = TEXTS[books.named_metrics][1];
    BmonMetric *record = store_reserve(sizeof *record + strlen(name) + strlen(unit) + 2);
    if (!record)
      return false;
    record->number = books.named_metrics + 1;
    record->text_offset = sizeof *record;
    record->flags = books.named_metrics == ALLOC_SPACE ? BMON_METRIC_SHOWN : 0;
    record->period = mean_bytes;
    stpcpy(stpcpy((char *)(record + 1), name) + 1, unit);
    store_publish(record, BMON_METRIC);
  }
  return true;
}

AllocationSite *books_find_site(uint64_t key) {
  const TableItem *item = table_find(&books.sites, key);
  return item ? item->site : NULL;
}

/* The site that is to be used next. It stays so until it is whole. */
static AllocationSite *spare_site(void) {
  if (books.spare_count > 0)
    return books.spare;
  long block = SYS(mmap, NULL, SITES_AT_ONCE * sizeof *books.spare, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  books.spare_count = block < 0 ? 0 : SITES_AT_ONCE;
  return books.spare = block < 0 ? NULL : (AllocationSite *)block;
}

AllocationSite *books_add_site(uint64_t key, BmonRef leaf, BmonRef thread, uint32_t flags) {
  AllocationSite *site = spare_site();
  for (uint32_t metric = 0; site && metric < METRIC_COUNT; metric++) {
    BmonCount *value = site->values[metric] = store_reserve(sizeof *value);
    if (!value)
      return NULL;
    value->leaf = leaf;
    value->thread = thread;
    value->flags = flags | BMON_COUNT_AT_STALL | BMON_COUNT_ALLOCATION |
                   (metric + 1) << BMON_COUNT_NUMBER_SHIFT;
    store_publish(value, BMON_VALUE);
  }
  TableItem *item = site ? table_claim(&books.sites, key) : NULL;
  if (!item)
    return NULL;
  item->site = site;
  books.spare++;
  books.spare_count--;
  return site;
}

/* Picks of small blocks stand for many more than those of large ones. So the count of samples for a
 * number of blocks is that of equal picks which would give the same error. */
static void add_pick(BmonCount *space, BmonCount *objects, double *squares, Worth worth, int sign) {
  space->weight_ns += sign * worth.bytes;
  space->samples += sign;
  objects->weight_ns += sign * worth.blocks;
  *squares += sign * (double)worth.blocks * (double)worth.blocks;
  double blocks = (double)objects->weight_ns;
  objects->samples = objects->weight_ns == space->samples || *squares < 1
                         ? space->samples
                         : (uint64_t)(blocks * blocks / *squares + 0.5);
}

/* Only the sites that have changed since the last peak differ from their shares of it. */
static void change_live(AllocationSite *site, Worth worth, int sign) {
  add_pick(site->values[INUSE_SPACE], site->values[INUSE_OBJECTS], &site->live_squares, worth,
           sign);
  if (!site->has_changed) {
    site->has_changed = true;
    site->next_changed = books.changed;
    books.changed = site;
  }
  books.live_bytes += sign * worth.bytes;
  if (books.live_bytes <= books.peak_bytes)
    return;
  books.peak_bytes = books.live_bytes;
  for (; books.changed; books.changed = books.changed->next_changed) {
    BmonCount *const *values = books.changed->values;
    values[PEAK_SPACE]->weight_ns = values[INUSE_SPACE]->weight_ns;
    values[PEAK_SPACE]->samples = values[INUSE_SPACE]->samples;
    books.changed->has_changed = false;
  }
}

/* A cell that has been full has lost count, and stays so. */
static void change_filter(uint64_t address, int sign) {
  uint8_t *cell = filter_cell(address);
  if (*cell != UINT8_MAX)
    __atomic_store_n(cell, *cell + sign, __ATOMIC_RELAXED);
}

TableItem books_release(uint64_t address) {
  TableItem *item = table_find(&books.blocks, address);
  if (!item)
    return (TableItem){0};
  TableItem block = *item;
  table_remove(&books.blocks, item);
  change_filter(address, -1);
  change_live(block.site, block.worth, -1);
  return block;
}

/* If the address is still in the books, its block was freed where we could not see. */
bool books_restore(uint64_t address, AllocationSite *site, Worth worth) {
  TableItem *item = table_claim(&books.blocks, address);
  if (!item)
    return false;
  if (item->site)
    change_live(item->site, item->worth, -1);
  else
    change_filter(address, 1);
  item->site = site;
  item->worth = worth;
  change_live(site, worth, 1);
  return true;
}

void books_expect(uint64_t address) {
  table_expect(&books.blocks, address);
}

bool books_allocate(uint64_t address, AllocationSite *site, Worth worth) {
  add_pick(site->values[ALLOC_SPACE], site->values[ALLOC_OBJECTS], &site->allocated_squares, worth,
           1);
  return books_restore(address, site, worth);
}

/* Another thread may have been changing the tables at the fork, so they are not even unmapped. */
void books_forget(void) {
  memset(&books, 0, sizeof books);
  memset(picked_filter, 0, sizeof picked_filter);
}
