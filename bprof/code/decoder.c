#include "code/decoder.h"

#include "code/aarch64.h"
#include "code/x86.h"

#include <elf.h>

/* One of the two is set. */
struct Decoder {
  X86Decoder *x86;
  Aarch64Decoder *aarch64;
};

InstructionSet instruction_set_of(unsigned machine) {
  switch (machine) {
  case EM_386:
    return INSTRUCTION_SET_X86_32;
  case EM_X86_64:
    return INSTRUCTION_SET_X86_64;
  case EM_AARCH64:
    return INSTRUCTION_SET_AARCH64;
  default:
    return INSTRUCTION_SET_OTHER;
  }
}

Decoder *decoder_new(InstructionSet set) {
  Decoder decoder = {0};
  if (set == INSTRUCTION_SET_AARCH64)
    decoder.aarch64 = aarch64_decoder_new();
  else if (set != INSTRUCTION_SET_OTHER)
    decoder.x86 = x86_decoder_new(set == INSTRUCTION_SET_X86_64);
  return decoder.x86 || decoder.aarch64 ? g_memdup2(&decoder, sizeof decoder) : NULL;
}

void decoder_free(Decoder *decoder) {
  g_clear_pointer(&decoder->x86, x86_decoder_free);
  g_clear_pointer(&decoder->aarch64, aarch64_decoder_free);
  g_free(decoder);
}

bool decode_instruction(Decoder *decoder, const uint8_t *bytes, size_t size, uint64_t address,
                        Instruction *instruction, GString *text) {
  *instruction = (Instruction){.address = address, .vector_bits = VECTOR_BITS_NONE};
  if (size == 0)
    return false;
  return decoder->x86 ? x86_decode(decoder->x86, bytes, size, instruction, text)
                      : aarch64_decode(decoder->aarch64, bytes, size, instruction, text);
}

size_t decoder_call_size(const Decoder *decoder, const uint8_t *end, size_t room) {
  enum { DIRECT = 5, THROUGH_SLOT = 6, AARCH64 = 4 };
  if (!decoder->x86)
    return AARCH64;
  if (room >= DIRECT && end[-DIRECT] == 0xe8)
    return DIRECT;
  return room >= THROUGH_SLOT && end[-THROUGH_SLOT] == 0xff && end[-DIRECT] == 0x15 ? THROUGH_SLOT
                                                                                    : 0;
}
