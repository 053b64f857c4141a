/* A tree with one level for each byte of a form. */
#include "code/x86_forms.h"

/* A link is 0 for nothing, a node's index, or IS_FORM plus a form's index. */
typedef uint16_t ByteLink;
enum { IS_FORM = 1 << 15 };

typedef struct {
  ByteLink links[UINT8_MAX + 1];
} ByteNode;

typedef struct {
  Instruction instruction;
  FormTail tail;
} Form;

struct Forms {
  GArray *nodes; /* the root first */
  GArray *forms;
};

Forms *forms_new(void) {
  Forms *forms = g_new(Forms, 1);
  *forms = (Forms){g_array_set_size(g_array_new(FALSE, TRUE, sizeof(ByteNode)), 1),
                   g_array_new(FALSE, FALSE, sizeof(Form))};
  return forms;
}

void forms_free(Forms *forms) {
  g_array_unref(forms->nodes);
  g_array_unref(forms->forms);
  g_free(forms);
}

static ByteLink *link_of(const Forms *forms, ByteLink node, uint8_t byte) {
  return &g_array_index(forms->nodes, ByteNode, node).links[byte];
}

void forms_remember(Forms *forms, const uint8_t *bytes, size_t form_size, FormTail tail,
                    const Instruction *instruction) {
  if (forms->nodes->len + form_size >= IS_FORM || forms->forms->len == IS_FORM)
    return;
  ByteLink node = 0;
  for (size_t i = 0; i + 1 < form_size && node < IS_FORM; i++) {
    if (!*link_of(forms, node, bytes[i])) {
      *link_of(forms, node, bytes[i]) = forms->nodes->len;
      g_array_set_size(forms->nodes, forms->nodes->len + 1);
    }
    node = *link_of(forms, node, bytes[i]);
  }
  if (node >= IS_FORM || *link_of(forms, node, bytes[form_size - 1]))
    return;
  *link_of(forms, node, bytes[form_size - 1]) = IS_FORM + forms->forms->len;
  g_array_append_vals(forms->forms, &(Form){*instruction, tail}, 1);
}

/* Of one byte, or else of four. */
static int64_t signed_number(const uint8_t *bytes, size_t size) {
  if (size == 1)
    return (int8_t)*bytes;
  int32_t number;
  memcpy(&number, bytes, sizeof number);
  return GINT32_FROM_LE(number);
}

bool forms_recall(const Forms *forms, const uint8_t *bytes, size_t size, Instruction *instruction) {
  size_t used = 0;
  ByteLink link = 0;
  do {
    link = used < size ? *link_of(forms, link, bytes[used++]) : 0;
    if (!link)
      return false;
  } while (link < IS_FORM);
  const Form *form = &g_array_index(forms->forms, Form, link - IS_FORM);
  size_t length = form->instruction.length;
  if (length > size)
    return false;
  uint64_t address = instruction->address;
  *instruction = form->instruction;
  instruction->address = address;
  if (form->tail == TAIL_TARGET)
    instruction->target = address + length + signed_number(bytes + used, length - used);
  else if (form->tail != TAIL_NOTHING)
    instruction->data_address = signed_number(bytes + used, sizeof(int32_t)) +
                                (form->tail == TAIL_RELATIVE_DATA ? address + length : 0);
  return true;
}
