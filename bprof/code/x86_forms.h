/* Remembers decoded x86 instructions by their form: the bytes before any displacement or immediate.
 * Compilers use few forms over and over, and no form is the start of another. */
#ifndef BPROF_CODE_X86_FORMS_H
#define BPROF_CODE_X86_FORMS_H

#include "model/instruction.h"

/* What the number that follows a form says. */
typedef enum {
  TAIL_NOTHING,
  TAIL_TARGET,        /* all the rest is the distance to the target */
  TAIL_RELATIVE_DATA, /* 32 bits are the distance to the data_address */
  TAIL_ABSOLUTE_DATA, /* 32 bits are the data_address */
} FormTail;

typedef struct Forms Forms;

Forms *forms_new(void);
void forms_free(Forms *forms);

void forms_remember(Forms *forms, const uint8_t *bytes, size_t form_size, FormTail tail,
                    const Instruction *instruction);

/* Fills in an instruction that has its address, if its form is known. */
bool forms_recall(const Forms *forms, const uint8_t *bytes, size_t size, Instruction *instruction);

#endif
