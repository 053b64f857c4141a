#include "suites.h"
#include "unwind/mappings.h"

enum { SPACE = 64 };

START_TEST(each_address_keeps_the_file_offset_of_the_last_mapping_over_it) {
  g_autoptr(GRand) chance = g_rand_new_with_seed(1);
  for (uint64_t round = 0; round < 300; round++) {
    g_autoptr(GArray) mappings = mappings_new();
    uint64_t offsets[SPACE] = {0};
    for (uint64_t number = 1; number <= round % 20; number++) {
      Mapping mapping = {.start = g_rand_int_range(chance, 0, SPACE),
                         .end = g_rand_int_range(chance, 0, SPACE),
                         .offset = 1000 * number,
                         .path = "/file"};
      mappings_add(mappings, &mapping);
      for (uint64_t address = mapping.start; address < mapping.end; address++)
        offsets[address] = mapping.offset + address - mapping.start;
    }
    for (uint64_t address = 0; address < SPACE; address++) {
      const Mapping *found = mappings_find(mappings, address);
      ck_assert_uint_eq(found ? found->offset + address - found->start : 0, offsets[address]);
    }
  }
}
END_TEST

UNIT_SUITE("mappings", each_address_keeps_the_file_offset_of_the_last_mapping_over_it)
