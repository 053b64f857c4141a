#include "base/sort.h"

#include <stdbool.h>
#include <stdint.h>

enum { DIGIT_BITS = 8, DIGIT_COUNT = 1 << DIGIT_BITS };

typedef struct {
  uint64_t key;
  guint index;
} Item;

static void sort_by_digit(const Item *from, Item *to, guint count, unsigned shift) {
  guint places[DIGIT_COUNT + 1] = {0};
  for (guint i = 0; i < count; i++)
    places[(from[i].key >> shift) % DIGIT_COUNT + 1]++;
  for (guint digit = 1; digit < DIGIT_COUNT; digit++)
    places[digit] += places[digit - 1];
  for (guint i = 0; i < count; i++)
    to[places[(from[i].key >> shift) % DIGIT_COUNT]++] = from[i];
}

/* A radix sort, which passes over the digits that all keys share. */
void sort_by_address(GArray *array, size_t key_offset) {
  size_t size = g_array_get_element_size(array);
  guint count = array->len;
  g_autofree Item *items = g_new(Item, count), *spare = g_new0(Item, count);
  uint64_t differing = 0;
  bool is_sorted = true;
  for (guint i = 0; i < count; i++) {
    items[i] = (Item){G_STRUCT_MEMBER(uint64_t, array->data, i * size + key_offset), i};
    differing |= items[i].key ^ items[0].key;
    is_sorted &= i == 0 || items[i - 1].key <= items[i].key;
  }
  if (is_sorted)
    return;
  for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
    if ((differing >> shift) % DIGIT_COUNT == 0)
      continue;
    Item *sorted = spare;
    sort_by_digit(items, sorted, count, shift);
    spare = items;
    items = sorted;
  }
  g_autofree char *unsorted = g_memdup2(array->data, count * size);
  for (guint i = 0; i < count; i++)
    memcpy(array->data + i * size, unsorted + items[i].index * size, size);
}
