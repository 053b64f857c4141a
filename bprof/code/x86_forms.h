/* Remembers decoded x86 instructions by their form: the bytes before any displacement or immediate.
 * Compilers use few forms over and over, and no form is the start of another. */
#ifndef BPROF_CODE_X86_FORMS_H
#define BPROF_CODE_X86_FORMS_H

#include "model/instruction.h"

enum { FORM_SLOT_BITS = 12 };

typedef struct {
  uint64_t key;
  Instruction instruction;
  uint8_t size;
} Form;

/* All zero is empty. */
typedef struct {
  Form slots[1 << FORM_SLOT_BITS];
} Forms;

/* The instruction must have no data_address. If it has a target, all that follows its form must be
 * the distance to that. */
void forms_remember(Forms *forms, const uint8_t *bytes, size_t form_size,
                    const Instruction *instruction);

/* Fills in an instruction that has its address, if its form is known. */
bool forms_recall(const Forms *forms, const uint8_t *bytes, size_t size, Instruction *instruction);

#endif
