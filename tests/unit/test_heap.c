#include "heap/table.h"
#include "suites.h"

#include <glib.h>
#include <math.h>

enum { MEAN = 4096, BLOCKS = 400000 };

/* Small blocks, large ones, and a size that divides the mean, with which a fixed gap would beat. */
START_TEST(picks_add_up_to_what_was_allocated) {
  static const uint64_t SIZES[] = {24, 512, MEAN, 10 * (uint64_t)MEAN};
  double bytes[G_N_ELEMENTS(SIZES)] = {0}, blocks[G_N_ELEMENTS(SIZES)] = {0};
  uint64_t state = 5;
  int64_t left = draw_gap(&state, MEAN);
  for (size_t n = 0; n < BLOCKS * G_N_ELEMENTS(SIZES); n++) {
    size_t kind = n % G_N_ELEMENTS(SIZES);
    left -= (int64_t)SIZES[kind];
    if (left > 0)
      continue;
    left = draw_gap(&state, MEAN);
    Worth worth = worth_of_pick(&state, SIZES[kind], MEAN);
    bytes[kind] += (double)worth.bytes;
    blocks[kind] += (double)worth.blocks;
  }
  for (size_t kind = 0; kind < G_N_ELEMENTS(SIZES); kind++) {
    double error = 4 * sqrt(MEAN / ((double)SIZES[kind] * BLOCKS));
    ck_assert_double_eq_tol(bytes[kind] / (double)SIZES[kind] / BLOCKS, 1, error);
    ck_assert_double_eq_tol(blocks[kind] / BLOCKS, 1, error);
  }
}
END_TEST

START_TEST(the_table_holds_what_was_added_and_not_removed) {
  enum { KEYS = 20000 };
  static uint64_t held[KEYS];
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  WordTable table = {0};
  for (uint64_t step = 1; step < 300000; step++) {
    uint64_t index = g_rand_int_range(random, 1, KEYS), key = 16 * index;
    TableItem *item = table_find(&table, key);
    if ((item ? item->worth.bytes : 0) != held[index])
      ck_abort_msg("step %" G_GUINT64_FORMAT, step);
    held[index] = item ? 0 : step;
    if (item)
      table_remove(&table, item);
    else if ((item = table_claim(&table, key)))
      item->worth.bytes = step;
    else
      ck_abort();
  }
  table_clear(&table);
}
END_TEST

UNIT_SUITE("heap", picks_add_up_to_what_was_allocated,
           the_table_holds_what_was_added_and_not_removed)
