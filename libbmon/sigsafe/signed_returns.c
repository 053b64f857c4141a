/* An operand may have the value of the mark, so we must know where each instruction ends. */
#include "signed_returns.h"

#include <stddef.h>

enum { NOP = 0, SIGNING_MARK = 0x2d /* DW_CFA_AARCH64_negate_ra_state */ };

/* By opcode: a digit is so many bytes, `n` a LEB128 number, and `b` a block after its length. */
static const char OPERANDS[0x40][3] = {
    [0x01] = "8",  [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",
    [0x07] = "n",  [0x08] = "n",  [0x09] = "nn", [0x0c] = "nn", [0x0d] = "n",  [0x0e] = "n",
    [0x0f] = "b",  [0x10] = "nb", [0x11] = "nn", [0x12] = "nn", [0x13] = "n",  [0x14] = "nn",
    [0x15] = "nn", [0x16] = "nb", [0x1d] = "8",  [0x2e] = "n",  [0x2f] = "nn"};

static const uint8_t *skip_operand(char kind, const uint8_t *at, const uint8_t *end) {
  size_t size = kind - '0';
  if (kind == 'n' || kind == 'b') {
    size_t number = 0;
    for (unsigned shift = 0, more = 1; more && at < end; shift += 7, more = *at++ & 0x80)
      number |= (size_t)(*at & 0x7f) << shift % 64;
    size = kind == 'b' ? number : 0;
  }
  return size < (size_t)(end - at) ? at + size : end;
}

/* Opcodes from 0x40 hold their first operand. Of those, only DW_CFA_offset has a second. */
static const uint8_t *skip_instruction(const uint8_t *at, const uint8_t *end) {
  uint8_t opcode = *at++;
  const char *kinds = opcode < 0x40 ? OPERANDS[opcode] : opcode >> 6 == 2 ? "n" : "";
  /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): it misreads the table's zeros */
  for (; *kinds; kinds++)
    at = skip_operand(*kinds, at, end);
  return at;
}

void hide_signing_marks(FrameInstructions *instructions, const uint8_t *address, uint8_t *word) {
  const uint8_t *at = instructions->at > address ? instructions->start : instructions->at;
  for (; at < instructions->end && at < address + 8; at = skip_instruction(at, instructions->end))
    if (at < address)
      instructions->at = at;
    else if (*at == SIGNING_MARK)
      word[at - address] = NOP;
}
