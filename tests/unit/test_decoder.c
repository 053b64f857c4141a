#include "code/decoder.h"
#include "suites.h"

/* Asking for the text takes the long way, so the two ways can be compared. Few distinct bytes make
 * the same forms come again, with other displacements and immediates. */
START_TEST(a_remembered_form_decodes_as_a_new_one_does) {
  static const uint8_t COMMON[] = {0x48, 0x8b, 0x89, 0x0f, 0x84, 0xe8, 0xeb, 0x74,
                                   0x05, 0x24, 0x25, 0x66, 0xf3, 0xc5, 0xff, 0x00,
                                   0x44, 0x83, 0xc7, 0xf8, 0x67, 0x64};
  g_autoptr(GRand) random = g_rand_new_with_seed(11);
  g_autoptr(Decoder) decoder = decoder_new(INSTRUCTION_SET_X86_64);
  g_autoptr(GString) text = g_string_new(NULL);
  for (int trial = 0; trial < 200000; trial++) {
    uint8_t bytes[15];
    for (size_t i = 0; i < sizeof bytes; i++)
      bytes[i] = g_rand_int_range(random, 0, 8) ? COMMON[g_rand_int(random) % sizeof COMMON]
                                                : (uint8_t)g_rand_int(random);
    size_t size = trial % 8 ? sizeof bytes : 1 + g_rand_int(random) % sizeof bytes;
    uint64_t address = 0x1000 + g_rand_int(random);
    Instruction quick, full;
    bool is_valid = decode_instruction(decoder, bytes, size, address, &quick, NULL);
    bool agree = is_valid == decode_instruction(decoder, bytes, size, address, &full,
                                                g_string_truncate(text, 0)) &&
                 quick.address == full.address && quick.length == full.length &&
                 quick.target == full.target && quick.data_address == full.data_address &&
                 quick.work == full.work && quick.flow == full.flow &&
                 quick.vector_bits == full.vector_bits && quick.can_fault == full.can_fault &&
                 quick.is_register_shuffle == full.is_register_shuffle;
    if (!agree)
      ck_abort_msg("trial %d: %s", trial, text->str);
  }
}
END_TEST

UNIT_SUITE("decoder", a_remembered_form_decodes_as_a_new_one_does)
