/* A hash table from a word to a few more, in memory straight from the kernel. It has no lock. */
#ifndef BMON_HEAP_TABLE_H
#define BMON_HEAP_TABLE_H

#include "chance.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  uint64_t key; /* never 0 */
  void *site;
  Worth worth;
  uint32_t next; /* the table's own */
} TableItem;

/* All zero is an empty table. */
typedef struct {
  TableItem *items; /* the first is unused, so that an index of 0 ends a chain */
  uint32_t *chains; /* twice as many as there is room for items */
  uint32_t used, first_free;
  int bits; /* there are 2^bits chains */
} WordTable;

/* NULL if absent. The item stays in place until the next change. */
TableItem *table_find(const WordTable *table, uint64_t key);

/* Starts to fetch the memory of an item. It may run beside a change. */
void table_expect(const WordTable *table, uint64_t key);

/* Finds the item, or adds one that has nothing but its key. NULL if there is no memory. */
TableItem *table_claim(WordTable *table, uint64_t key);

void table_remove(WordTable *table, TableItem *item);
void table_clear(WordTable *table);

#endif
