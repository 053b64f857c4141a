#include "code/x86_forms.h"

/* A key is a 1 and then the form's bytes, so it tells their number too. */
enum { LONGEST_FORM = 7 };

static size_t slot_of(uint64_t key) {
  return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - FORM_SLOT_BITS);
}

void forms_remember(Forms *forms, const uint8_t *bytes, size_t form_size,
                    const Instruction *instruction) {
  if (form_size > LONGEST_FORM)
    return;
  uint64_t key = 1;
  for (size_t i = 0; i < form_size; i++)
    key = key << 8 | bytes[i];
  forms->slots[slot_of(key)] = (Form){key, *instruction, form_size};
}

static int64_t signed_little_endian(const uint8_t *bytes, size_t size) {
  int64_t value = bytes[size - 1] < 0x80 ? 0 : -1;
  while (size-- > 0)
    value = value * 256 + bytes[size];
  return value;
}

bool forms_recall(const Forms *forms, const uint8_t *bytes, size_t size, Instruction *instruction) {
  uint64_t key = 1, address = instruction->address;
  for (size_t i = 0; i < size && i < LONGEST_FORM; i++) {
    key = key << 8 | bytes[i];
    const Form *form = &forms->slots[slot_of(key)];
    size_t length = form->instruction.length;
    if (form->key != key || length > size)
      continue;
    *instruction = form->instruction;
    instruction->address = address;
    if (instruction->target)
      instruction->target =
          address + length + signed_little_endian(bytes + form->size, length - form->size);
    return true;
  }
  return false;
}
