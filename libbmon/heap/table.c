/* Items are chained, as the addresses of blocks come in dense runs that would clog open probing. */
#include "table.h"

#include "../sigsafe/system.h"

#include <sys/mman.h>

enum { FIRST_BITS = 10, LAST_BITS = 32, PAGE_BITS = 12, ALIGNMENT_BITS = 4 };

static size_t room_of(int bits) {
  return (size_t)1 << (bits - 1);
}

/* Blocks that lie side by side are mostly made and freed together, so their chains do too. */
static uint32_t *chain_of(const WordTable *table, uint64_t key) {
  uint64_t place = (mix(key >> PAGE_BITS) >> (64 - table->bits)) + (key >> ALIGNMENT_BITS);
  return &table->chains[place & ((UINT64_C(1) << table->bits) - 1)];
}

void table_expect(const WordTable *table, uint64_t key) {
  WordTable seen = {.chains = __atomic_load_n(&table->chains, __ATOMIC_RELAXED),
                    .bits = __atomic_load_n(&table->bits, __ATOMIC_RELAXED)};
  if (seen.bits)
    __builtin_prefetch(chain_of(&seen, key), 1);
}

TableItem *table_find(const WordTable *table, uint64_t key) {
  for (uint32_t at = table->bits ? *chain_of(table, key) : 0; at; at = table->items[at].next)
    if (table->items[at].key == key)
      return &table->items[at];
  return NULL;
}

/* One mapping holds the items and then the chains. */
static size_t size_of(int bits) {
  return room_of(bits) * (sizeof(TableItem) + 2 * sizeof(uint32_t));
}

void table_clear(WordTable *table) {
  if (table->bits)
    SYS(munmap, table->items, size_of(table->bits));
  *table = (WordTable){0};
}

static TableItem *link_item(WordTable *table, uint32_t at) {
  uint32_t *chain = chain_of(table, table->items[at].key);
  table->items[at].next = *chain;
  *chain = at;
  return &table->items[at];
}

/* Only a table with no free item grows. */
static bool grow(WordTable *table) {
  WordTable larger = {.used = table->used, .bits = table->bits ? table->bits + 1 : FIRST_BITS};
  long block = larger.bits > LAST_BITS
                   ? -ENOMEM
                   : SYS(mmap, NULL, size_of(larger.bits), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block < 0)
    return false;
  /* With small pages, most look-ups would cost a translation of their address. */
  SYS(madvise, block, size_of(larger.bits), MADV_HUGEPAGE);
  larger.items = (TableItem *)block;
  larger.chains = (uint32_t *)(larger.items + room_of(larger.bits));
  for (uint32_t at = 1; at <= table->used; at++) {
    larger.items[at] = table->items[at];
    link_item(&larger, at);
  }
  table_clear(table);
  *table = larger;
  return true;
}

TableItem *table_claim(WordTable *table, uint64_t key) {
  TableItem *item = table_find(table, key);
  if (item)
    return item;
  uint32_t at = table->first_free;
  if (at)
    table->first_free = table->items[at].next;
  else if ((table->bits && table->used + 1 < room_of(table->bits)) || grow(table))
    at = ++table->used;
  else
    return NULL;
  table->items[at] = (TableItem){.key = key};
  return link_item(table, at);
}

void table_remove(WordTable *table, TableItem *item) {
  uint32_t at = item - table->items, *link = chain_of(table, item->key);
  while (*link != at)
    link = &table->items[*link].next;
  *link = item->next;
  item->next = table->first_free;
  table->first_free = at;
}
