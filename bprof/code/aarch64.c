/* Instructions are told apart by their text, which is the same in each release of Capstone. */
#include "config.h"

#include "code/aarch64.h"

#ifdef HAVE_CAPSTONE

#include <capstone.h>

enum { INSTRUCTION_SIZE = 4 };

struct Aarch64Decoder {
  csh handle;
  cs_insn *decoded;
};

Aarch64Decoder *aarch64_decoder_new(void) {
  csh handle;
  if (cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle) != CS_ERR_OK)
    return NULL;
  Aarch64Decoder *decoder = g_new(Aarch64Decoder, 1);
  *decoder = (Aarch64Decoder){handle, cs_malloc(handle)};
  return decoder;
}

void aarch64_decoder_free(Aarch64Decoder *decoder) {
  cs_free(decoder->decoded, 1);
  cs_close(&decoder->handle);
  g_free(decoder);
}

/* `patterns` are separated by spaces. One that ends in "*" matches all that start so. */
static bool is_one_of(const char *mnemonic, const char *patterns) {
  for (const char *pattern = patterns; *pattern;) {
    size_t length = strcspn(pattern, " *");
    if (strncmp(mnemonic, pattern, length) == 0 && (pattern[length] == '*' || !mnemonic[length]))
      return true;
    pattern += length + strspn(pattern + length, " *");
  }
  return false;
}

static Flow flow_of(const char *mnemonic) {
  static const char *const mnemonics[] = {
      [FLOW_CONDITIONAL] = "b.* cbz cbnz tbz tbnz",
      [FLOW_JUMP] = "b br braa* brab*",
      [FLOW_CALL] = "bl blr*",
      [FLOW_RETURN] = "ret*",
      [FLOW_SYSTEM_CALL] = "svc",
      [FLOW_TRAP] = "brk udf hlt",
  };
  for (Flow flow = FLOW_CONDITIONAL; flow <= FLOW_TRAP; flow++)
    if (is_one_of(mnemonic, mnemonics[flow]))
      return flow;
  return FLOW_NEXT;
}

static int packed_bits(const char *operands) {
  static const struct {
    const char *lanes;
    int bits;
  } shapes[] = {{".16b", 128}, {".8h", 128}, {".4s", 128}, {".2d", 128},
                {".8b", 64},   {".4h", 64},  {".2s", 64}};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
    if (strstr(operands, shapes[i].lanes))
      return shapes[i].bits;
  return 0;
}

static void find_arithmetic(const cs_insn *decoded, Instruction *instruction) {
  int bits = packed_bits(decoded->op_str);
  if (bits == 0 && !is_one_of(decoded->mnemonic, "f* scvtf ucvtf"))
    return;
  instruction->is_register_shuffle =
      is_one_of(decoded->mnemonic, "mov* mvni fmov dup ins ext zip* uzp* trn* tbl tbx ld* st*");
  if (!instruction->is_register_shuffle)
    instruction->vector_bits = (int16_t)bits;
}

static Work work_of(const char *mnemonic, const Instruction *instruction) {
  if (is_one_of(mnemonic, "ldx* ldax* stx* stlx* cas* swp* ldadd* ldclr* ldeor* ldset* ldsm* ldum* "
                          "stadd* stclr* steor* stset* dmb dsb isb"))
    return WORK_ATOMIC;
  if (is_one_of(mnemonic, "sdiv udiv fdiv fsqrt"))
    return WORK_DIVIDE;
  if (is_one_of(mnemonic, "ld* st* prf* dc"))
    return WORK_MEMORY;
  if (instruction->flow >= FLOW_CONDITIONAL && instruction->flow <= FLOW_RETURN)
    return WORK_BRANCH;
  if (instruction->vector_bits == VECTOR_BITS_NONE)
    return WORK_INTEGER;
  return instruction->vector_bits == VECTOR_BITS_SCALAR ? WORK_FLOAT : WORK_VECTOR;
}

bool aarch64_decode(Aarch64Decoder *decoder, const uint8_t *bytes, size_t size,
                    Instruction *instruction, GString *text) {
  const cs_insn *decoded = decoder->decoded;
  uint64_t address = instruction->address;
  instruction->length = size >= INSTRUCTION_SIZE ? INSTRUCTION_SIZE : 0;
  if (!cs_disasm_iter(decoder->handle, &bytes, &size, &address, decoder->decoded))
    return false;
  instruction->flow = flow_of(decoded->mnemonic);
  instruction->is_padding = g_str_equal(decoded->mnemonic, "nop");
  find_arithmetic(decoded, instruction);
  instruction->work = work_of(decoded->mnemonic, instruction);
  const char *number = strrchr(decoded->op_str, '#');
  if (instruction->work == WORK_BRANCH && number)
    instruction->target = g_ascii_strtoull(number + 1, NULL, 0);
  if (text)
    g_string_append_printf(text, "%s%s%s", decoded->mnemonic, *decoded->op_str ? " " : "",
                           decoded->op_str);
  return true;
}

#else

Aarch64Decoder *aarch64_decoder_new(void) {
  return NULL;
}

void aarch64_decoder_free(Aarch64Decoder *decoder G_GNUC_UNUSED) {}

bool aarch64_decode(Aarch64Decoder *decoder G_GNUC_UNUSED, const uint8_t *bytes G_GNUC_UNUSED,
                    size_t size G_GNUC_UNUSED, Instruction *instruction G_GNUC_UNUSED,
                    GString *text G_GNUC_UNUSED) {
  return false;
}

#endif
