#include "code/sweep.h"

#include "base/arrays.h"

/* A move between vector registers is part of whatever arithmetic is around it. */
static void settle_shuffles(GArray *instructions) {
  Instruction *first = &g_array_index(instructions, Instruction, 0);
  Instruction *end = first + instructions->len;
  const Instruction *arithmetic = first;
  while (arithmetic < end && arithmetic->vector_bits == VECTOR_BITS_NONE)
    arithmetic++;
  for (Instruction *instruction = first; arithmetic < end && instruction < end; instruction++)
    if (instruction->vector_bits != VECTOR_BITS_NONE)
      arithmetic = instruction;
    else if (instruction->is_register_shuffle && instruction->work == WORK_INTEGER)
      instruction->work = arithmetic->vector_bits == VECTOR_BITS_SCALAR ? WORK_FLOAT : WORK_VECTOR;
}

static void mark_start(bool *is_start, const CodeRange *range, uint64_t address) {
  if (address >= range->start && address < range->end)
    is_start[address - range->start] = true;
}

GArray *sweep_code(Decoder *decoder, const CodeRange *range, const GArray *starts) {
  size_t size = range->end - range->start;
  GArray *instructions = g_array_sized_new(FALSE, FALSE, sizeof(Instruction), size);
  g_autofree bool *is_start = g_new0(bool, size);
  for (guint i = 0; i < starts->len; i++)
    mark_start(is_start, range, g_array_index(starts, uint64_t, i));
  for (size_t offset = 0; offset < size;) {
    Instruction *instruction = ARRAY_ADD_RESERVED(instructions, Instruction);
    decode_instruction(decoder, range->bytes + offset, size - offset, range->start + offset,
                       instruction, NULL);
    mark_start(is_start, range, instruction->target);
    offset += MAX(instruction->length, 1);
    while (instruction->length == 0 && offset < size && !is_start[offset])
      offset++;
  }
  settle_shuffles(instructions);
  return instructions;
}
