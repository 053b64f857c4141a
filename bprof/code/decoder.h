/* Decodes machine code, one instruction at a time. */
#ifndef BPROF_CODE_DECODER_H
#define BPROF_CODE_DECODER_H

#include "model/instruction.h"

#include <glib.h>

typedef enum {
  INSTRUCTION_SET_OTHER,
  INSTRUCTION_SET_X86_32,
  INSTRUCTION_SET_X86_64,
  INSTRUCTION_SET_AARCH64,
} InstructionSet;

typedef struct Decoder Decoder;

/* By an ELF header's e_machine. */
InstructionSet instruction_set_of(unsigned machine);

/* NULL if this build of bprof cannot decode that set. */
Decoder *decoder_new(InstructionSet set);
void decoder_free(Decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoder, decoder_free)

/* Decodes the start of `bytes`, which lie at `address`, and appends the assembly to `text` unless
 * that is NULL. On failure the instruction is WORK_UNKNOWN, and its length is 0 unless all of the
 * set's instructions are equally long. */
bool decode_instruction(Decoder *decoder, const uint8_t *bytes, size_t size, uint64_t address,
                        Instruction *instruction, GString *text);

/* The size of the instruction before `end`, if that is a call which names its target or a slot;
 * 0 if it cannot be one. `room` bytes lie before `end`, and SHORTEST_NAMED_CALL at least. */
enum { SHORTEST_NAMED_CALL = 4, LONGEST_NAMED_CALL = 6 };
size_t decoder_call_size(const Decoder *decoder, const uint8_t *end, size_t room);

#endif
