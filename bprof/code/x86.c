#include "code/x86.h"

#include "code/x86_forms.h"

#include <Zydis/Zydis.h>

enum { XMM_BITS = 128, TEXT_SIZE = 256 };

struct X86Decoder {
  ZydisDecoder decoder;
  ZydisFormatter formatter;
  Forms *forms;
};

typedef struct {
  ZydisDecodedInstruction head;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  const char *mnemonic;
} Decoded;

X86Decoder *x86_decoder_new(bool is_64_bit) {
  static const struct {
    ZydisFormatterProperty property;
    ZyanUPointer value;
  } style[] = {
      {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
      {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
      {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
      {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
      {ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_AUTO},
  };
  X86Decoder *decoder = g_new0(X86Decoder, 1);
  ZydisDecoderInit(&decoder->decoder,
                   is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisFormatterInit(&decoder->formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  for (size_t i = 0; i < G_N_ELEMENTS(style); i++)
    ZydisFormatterSetProperty(&decoder->formatter, style[i].property, style[i].value);
  decoder->forms = forms_new();
  return decoder;
}

void x86_decoder_free(X86Decoder *decoder) {
  forms_free(decoder->forms);
  g_free(decoder);
}

static Flow flow_of(const ZydisDecodedInstruction *head) {
  if (head->mnemonic == ZYDIS_MNEMONIC_UD1 || head->mnemonic == ZYDIS_MNEMONIC_UD2 ||
      head->mnemonic == ZYDIS_MNEMONIC_INT3 || head->mnemonic == ZYDIS_MNEMONIC_HLT)
    return FLOW_TRAP;
  /* Zydis files these under branches, since a transaction may abort. */
  if (head->mnemonic == ZYDIS_MNEMONIC_XEND || head->mnemonic == ZYDIS_MNEMONIC_XABORT)
    return FLOW_NEXT;
  switch (head->meta.category) {
  case ZYDIS_CATEGORY_COND_BR:
    return FLOW_CONDITIONAL;
  case ZYDIS_CATEGORY_UNCOND_BR:
    return FLOW_JUMP;
  case ZYDIS_CATEGORY_CALL:
    return FLOW_CALL;
  case ZYDIS_CATEGORY_RET:
    return FLOW_RETURN;
  case ZYDIS_CATEGORY_SYSCALL:
  case ZYDIS_CATEGORY_INTERRUPT:
    return FLOW_SYSTEM_CALL;
  default:
    return FLOW_NEXT;
  }
}

static bool is_branch(Flow flow) {
  return flow != FLOW_NEXT && flow != FLOW_SYSTEM_CALL && flow != FLOW_TRAP;
}

static bool can_fuse_with_jump(ZydisMnemonic mnemonic) {
  return mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_TEST ||
         mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB ||
         mnemonic == ZYDIS_MNEMONIC_AND || mnemonic == ZYDIS_MNEMONIC_INC ||
         mnemonic == ZYDIS_MNEMONIC_DEC;
}

static bool has_fixed_address(const ZydisDecodedOperand *operand) {
  return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.segment != ZYDIS_REGISTER_FS &&
         operand->mem.segment != ZYDIS_REGISTER_GS &&
         (operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_NONE);
}

static void find_addresses(const Decoded *decoded, Instruction *instruction) {
  for (unsigned i = 0; i < decoded->head.operand_count_visible; i++) {
    const ZydisDecodedOperand *operand = &decoded->operands[i];
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
      ZydisCalcAbsoluteAddress(&decoded->head, operand, instruction->address, &instruction->target);
    if (has_fixed_address(operand))
      instruction->data_address =
          operand->mem.disp.value + (operand->mem.base == ZYDIS_REGISTER_RIP
                                         ? instruction->address + instruction->length
                                         : 0);
  }
}

static bool touches_memory(const Decoded *decoded, const Instruction *instruction) {
  unsigned count = is_branch(instruction->flow) ? decoded->head.operand_count_visible
                                                : decoded->head.operand_count;
  for (unsigned i = 0; i < count && !instruction->is_padding; i++)
    if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
        decoded->operands[i].mem.type != ZYDIS_MEMOP_TYPE_AGEN)
      return true;
  return false;
}

static bool can_fault(const Decoded *decoded, const Instruction *instruction) {
  for (unsigned i = 0; i < decoded->head.operand_count && !instruction->is_padding; i++) {
    const ZydisDecodedOperand *operand = &decoded->operands[i];
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
      continue;
    ZydisRegister base = operand->mem.base;
    if (operand->mem.index != ZYDIS_REGISTER_NONE ||
        (base != ZYDIS_REGISTER_NONE && base != ZYDIS_REGISTER_RIP && base != ZYDIS_REGISTER_RSP))
      return true;
  }
  return false;
}

/* The width of the widest vector register that is named, or 0. */
static int vector_register_bits(const Decoded *decoded) {
  int bits = 0;
  for (unsigned i = 0; i < decoded->head.operand_count_visible; i++) {
    if (decoded->operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
      continue;
    ZydisRegister name = decoded->operands[i].reg.value;
    ZydisRegisterClass class = ZydisRegisterGetClass(name);
    if (class == ZYDIS_REGCLASS_MMX || class == ZYDIS_REGCLASS_XMM || class == ZYDIS_REGCLASS_YMM ||
        class == ZYDIS_REGCLASS_ZMM)
      bits = MAX(bits, ZydisRegisterGetWidth(decoded->head.machine_mode, name));
  }
  return bits;
}

static bool mentions_any(const char *mnemonic, const char *const *parts) {
  for (; *parts; parts++)
    if (strstr(mnemonic, *parts))
      return true;
  return false;
}

/* x ^ x and x == x are how compilers write all zeros and all ones. */
static bool makes_constant(const Decoded *decoded) {
  unsigned count = decoded->head.operand_count_visible;
  if (count < 2 || !(strstr(decoded->mnemonic, "xor") || strstr(decoded->mnemonic, "pcmpeq")))
    return false;
  const ZydisDecodedOperand *last = &decoded->operands[count - 1], *before = last - 1;
  return last->type == ZYDIS_OPERAND_TYPE_REGISTER && before->type == last->type &&
         before->reg.value == last->reg.value;
}

static bool only_shuffles(const Decoded *decoded, int bits) {
  static const char *const parts[] = {"mov",    "shuf",    "unpck",  "perm",      "ins",
                                      "extr",   "blend",   "align",  "broadcast", "lddqu",
                                      "gather", "scatter", "expand", "compress",  NULL};
  /* "ins" is also in the names of the minimum of scalars and of signed integers. */
  if (strstr(decoded->mnemonic, "min"))
    return false;
  /* Scalar code changes signs with the packed bitwise instructions. */
  return mentions_any(decoded->mnemonic, parts) || makes_constant(decoded) ||
         (decoded->head.meta.category == ZYDIS_CATEGORY_LOGICAL_FP && bits == XMM_BITS);
}

/* Goes by Intel's naming: "p" starts packed integers, and "ss", "sd" and "sh" end scalars. */
static bool is_scalar(const char *mnemonic) {
  const char *name = mnemonic + (*mnemonic == 'v');
  if (g_str_has_prefix(name, "cvt"))
    return !strchr(name, 'p');
  return *name != 'p' && (g_str_has_suffix(name, "ss") || g_str_has_suffix(name, "sd") ||
                          g_str_has_suffix(name, "sh"));
}

static void find_arithmetic(const Decoded *decoded, Instruction *instruction) {
  static const char *const x87_moves[] = {"fld", "fild", "fst", "fist", "fnst", "fxch", NULL};
  int bits = vector_register_bits(decoded);
  if (decoded->head.meta.category == ZYDIS_CATEGORY_X87_ALU) {
    instruction->is_register_shuffle = mentions_any(decoded->mnemonic, x87_moves);
    if (!instruction->is_register_shuffle)
      instruction->vector_bits = VECTOR_BITS_SCALAR;
  } else if (bits > 0) {
    instruction->is_register_shuffle = only_shuffles(decoded, bits);
    if (!instruction->is_register_shuffle)
      instruction->vector_bits =
          (int16_t)(is_scalar(decoded->mnemonic) ? VECTOR_BITS_SCALAR : bits);
  }
}

static Work work_of(const Decoded *decoded, const Instruction *instruction) {
  static const char *const divisions[] = {"div", "sqrt", "fprem", NULL};
  bool has_memory = touches_memory(decoded, instruction);
  if ((decoded->head.attributes & ZYDIS_ATTRIB_HAS_LOCK) || strstr(decoded->mnemonic, "fence") ||
      (decoded->head.mnemonic == ZYDIS_MNEMONIC_XCHG && has_memory))
    return WORK_ATOMIC;
  if (mentions_any(decoded->mnemonic, divisions))
    return WORK_DIVIDE;
  if (has_memory)
    return WORK_MEMORY;
  if (is_branch(instruction->flow))
    return WORK_BRANCH;
  if (instruction->vector_bits == VECTOR_BITS_NONE)
    return WORK_INTEGER;
  return instruction->vector_bits == VECTOR_BITS_SCALAR ? WORK_FLOAT : WORK_VECTOR;
}

/* Each condition has several names. Compilers and objdump use these. */
static void use_familiar_condition(const char *mnemonic, GString *text, size_t start) {
  static const char *const stems[] = {"j", "set", "cmov"};
  static const char *const names[][2] = {{"z", "e"},   {"nz", "ne"}, {"nb", "ae"},
                                         {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}};
  for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
    size_t stem = strlen(stems[i]);
    for (size_t j = 0; g_str_has_prefix(mnemonic, stems[i]) && j < G_N_ELEMENTS(names); j++) {
      const char *found = strstr(text->str + start, mnemonic);
      if (!found || !g_str_equal(mnemonic + stem, names[j][0]))
        continue;
      gssize position = found + stem - text->str;
      g_string_erase(text, position, (gssize)strlen(names[j][0]));
      g_string_insert(text, position, names[j][1]);
    }
  }
}

static void append_text(const X86Decoder *decoder, const Decoded *decoded, uint64_t address,
                        GString *text) {
  char buffer[TEXT_SIZE];
  size_t start = text->len;
  ZyanStatus status = ZydisFormatterFormatInstruction(
      &decoder->formatter, &decoded->head, decoded->operands, decoded->head.operand_count_visible,
      buffer, sizeof buffer, address, NULL);
  g_string_append(text, ZYAN_SUCCESS(status) ? buffer : decoded->mnemonic);
  use_familiar_condition(decoded->mnemonic, text, start);
}

static FormTail tail_of(const Decoded *decoded) {
  if (decoded->head.raw.imm[0].is_relative)
    return TAIL_TARGET;
  for (unsigned i = 0; i < decoded->head.operand_count_visible; i++) {
    const ZydisDecodedOperand *operand = &decoded->operands[i];
    if (has_fixed_address(operand))
      return operand->mem.base == ZYDIS_REGISTER_RIP ? TAIL_RELATIVE_DATA : TAIL_ABSOLUTE_DATA;
  }
  return TAIL_NOTHING;
}

/* Odd encodings are decoded in full each time. */
static void remember_form(Forms *forms, const uint8_t *bytes, const Decoded *decoded,
                          const Instruction *instruction) {
  const ZydisDecodedInstruction *head = &decoded->head;
  FormTail tail = tail_of(decoded);
  if (head->machine_mode != ZYDIS_MACHINE_MODE_LONG_64 ||
      head->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW ||
      (tail == TAIL_TARGET ? head->operand_width != 64 || head->raw.imm[0].size == 16
                           : tail != TAIL_NOTHING && head->raw.disp.size != 32))
    return;
  size_t size = head->raw.disp.size     ? head->raw.disp.offset
                : head->raw.imm[0].size ? head->raw.imm[0].offset
                                        : head->length;
  forms_remember(forms, bytes, size, tail, instruction);
}

bool x86_decode(X86Decoder *decoder, const uint8_t *bytes, size_t size, Instruction *instruction,
                GString *text) {
  if (!text && forms_recall(decoder->forms, bytes, size, instruction))
    return true;
  Decoded decoded;
  const ZydisDecodedInstruction *head = &decoded.head;
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeFull(&decoder->decoder, bytes, size, &decoded.head, decoded.operands)))
    return false;
  decoded.mnemonic = ZydisMnemonicGetString(head->mnemonic);
  instruction->length = head->length;
  instruction->flow = flow_of(head);
  instruction->is_padding = head->mnemonic == ZYDIS_MNEMONIC_NOP;
  instruction->is_repeated = (head->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE |
                                                  ZYDIS_ATTRIB_HAS_REPNE)) != 0;
  instruction->is_comparison = can_fuse_with_jump(head->mnemonic);
  instruction->can_fault = can_fault(&decoded, instruction);
  find_addresses(&decoded, instruction);
  find_arithmetic(&decoded, instruction);
  instruction->work = work_of(&decoded, instruction);
  remember_form(decoder->forms, bytes, &decoded, instruction);
  if (text)
    append_text(decoder, &decoded, instruction->address, text);
  return true;
}
