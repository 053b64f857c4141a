#include "table.h"

#include "../sigsafe/system.h"

#include <sys/mman.h>

enum { FIRST_BITS = 10, NEIGHBOUR_BITS = 5, ALIGNMENT_BITS = 5 };

static size_t mask_of(const WordTable *table) {
  return ((size_t)1 << table->bits) - 1;
}

/* Blocks that lie side by side are mostly made and freed together, so their items do too. Where
 * blocks of 8 bytes would crowd one place, every other one goes elsewhere. */
static size_t home_of(const WordTable *table, uint64_t key) {
  uint64_t block = key >> ALIGNMENT_BITS, group = (block >> NEIGHBOUR_BITS) * 2 + key / 8 % 2;
  return ((mix(group) >> (64 - table->bits)) + (block & ((1 << NEIGHBOUR_BITS) - 1))) &
         mask_of(table);
}

/* The item with that key, or else the free one where it belongs. */
static TableItem *probe(const WordTable *table, uint64_t key) {
  size_t at = home_of(table, key);
  while (table->items[at].key && table->items[at].key != key)
    at = (at + 1) & mask_of(table);
  return &table->items[at];
}

void table_expect(const WordTable *table, uint64_t key) {
  WordTable seen = {.items = __atomic_load_n(&table->items, __ATOMIC_RELAXED),
                    .bits = __atomic_load_n(&table->bits, __ATOMIC_RELAXED)};
  if (seen.bits)
    __builtin_prefetch(seen.items + home_of(&seen, key), 1);
}

TableItem *table_find(const WordTable *table, uint64_t key) {
  TableItem *item = table->items ? probe(table, key) : NULL;
  return item && item->key ? item : NULL;
}

void table_clear(WordTable *table) {
  if (table->items)
    SYS(munmap, table->items, sizeof(TableItem) << table->bits);
  *table = (WordTable){0};
}

static bool grow(WordTable *table) {
  WordTable larger = {.count = table->count, .bits = table->items ? table->bits + 1 : FIRST_BITS};
  long block = SYS(mmap, NULL, sizeof(TableItem) << larger.bits, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block < 0)
    return false;
  /* Items are far apart, so with small pages each would cost a translation of its address. */
  SYS(madvise, block, sizeof(TableItem) << larger.bits, MADV_HUGEPAGE);
  larger.items = (TableItem *)block;
  for (size_t at = 0; table->items && at <= mask_of(table); at++)
    if (table->items[at].key)
      *probe(&larger, table->items[at].key) = table->items[at];
  table_clear(table);
  *table = larger;
  return true;
}

TableItem *table_claim(WordTable *table, uint64_t key) {
  if (2 * table->count >= mask_of(table) && !grow(table))
    return NULL;
  TableItem *item = probe(table, key);
  if (!item->key) {
    *item = (TableItem){.key = key};
    table->count++;
  }
  return item;
}

/* Later items move up into the hole, unless that would put them before their home. */
void table_remove(WordTable *table, TableItem *item) {
  size_t mask = mask_of(table), hole = item - table->items;
  for (size_t at = (hole + 1) & mask; table->items[at].key; at = (at + 1) & mask)
    if (((at - home_of(table, table->items[at].key)) & mask) >= ((at - hole) & mask)) {
      table->items[hole] = table->items[at];
      hole = at;
    }
  table->items[hole].key = 0;
  table->count--;
}
