#include "elf/range_map.h"
#include "suites.h"

enum { SPACE = 64 };

START_TEST(the_last_range_added_wins_as_if_painted_over) {
  g_autoptr(GRand) chance = g_rand_new_with_seed(1);
  for (uint32_t round = 0; round < 300; round++) {
    g_autoptr(RangeMap) map = range_map_new();
    uint32_t painted[SPACE] = {0};
    for (uint32_t value = 1; value <= round % 20; value++) {
      int start = g_rand_int_range(chance, 0, SPACE), end = g_rand_int_range(chance, 0, SPACE);
      range_map_add(map, start, end, value);
      for (int address = start; address < end; address++)
        painted[address] = value;
    }
    for (int address = 0; address < SPACE; address++) {
      uint32_t value = 0;
      bool is_found = range_map_find(map, address, &value);
      ck_assert(is_found == (painted[address] != 0) && value == painted[address]);
    }
  }
}
END_TEST

UNIT_SUITE("range map", the_last_range_added_wins_as_if_painted_over)
