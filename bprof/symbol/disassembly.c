#include "symbol/disassembly.h"

#include "model/routine.h"
#include "symbol/demangle.h"
#include "symbol/plt.h"

#include <inttypes.h>

#define STUB_SUFFIX "@plt"

struct Disassembler {
  Profile *profile;
  Id module;
  Binary *binary;
  Decoder *decoder;
  bool keeps_mangled;
  GHashTable *slots; /* from plt_read_slots, once it is needed */
  GHashTable *names; /* from a symbol's name to the one that is shown */
};

Disassembler *disassembler_new(Profile *profile, Id module, Binary *binary, Decoder *decoder,
                               const SymbolOptions *options) {
  Disassembler *disassembler = g_new(Disassembler, 1);
  *disassembler = (Disassembler){.profile = profile,
                                 .module = module,
                                 .binary = binary,
                                 .decoder = decoder,
                                 .keeps_mangled = options->keeps_mangled,
                                 .names = g_hash_table_new(NULL, NULL)};
  return disassembler;
}

void disassembler_free(Disassembler *disassembler) {
  g_clear_pointer(&disassembler->slots, g_hash_table_unref);
  g_hash_table_unref(disassembler->names);
  g_free(disassembler);
}

/* A suffix such as ".cold" or "@plt" stays, as it tells the reader where a jump goes. */
static const char *shown_name(Disassembler *disassembler, const char *symbol) {
  const char *known = g_hash_table_lookup(disassembler->names, symbol);
  if (known)
    return known;
  g_autofree char *function = g_strndup(symbol, strcspn(symbol, "@"));
  g_autofree char *readable =
      disassembler->keeps_mangled ? NULL : demangle(function, WITH_PARAMETERS);
  g_autofree char *name =
      g_strconcat(readable ? readable : function,
                  g_str_has_suffix(symbol, STUB_SUFFIX) ? STUB_SUFFIX : "", NULL);
  known = intern(name);
  g_hash_table_insert(disassembler->names, (void *)symbol, (void *)known);
  return known;
}

/* The function that an indirect call or jump reaches through the global offset table, or NULL. */
static const char *slot_symbol(Disassembler *disassembler, const Instruction *instruction) {
  if ((instruction->flow != FLOW_CALL && instruction->flow != FLOW_JUMP) ||
      !instruction->data_address)
    return NULL;
  if (!disassembler->slots)
    disassembler->slots = plt_read_slots(binary_file(disassembler->binary));
  const char *name =
      g_hash_table_lookup(disassembler->slots, GSIZE_TO_POINTER(instruction->data_address));
  return name && *name ? name : NULL;
}

static const char *target_name(Disassembler *disassembler, const Instruction *instruction,
                               const CodeRange *range) {
  uint64_t target = instruction->target;
  if (!target) {
    const char *symbol = slot_symbol(disassembler, instruction);
    return symbol ? shown_name(disassembler, symbol) : NULL;
  }
  if (instruction->flow != FLOW_CALL && target >= range->start && target < range->end)
    return NULL;
  const Symbol *symbol = symbols_at(binary_symbols(disassembler->binary), target);
  if (!symbol)
    return NULL;
  const char *name = shown_name(disassembler, symbol->name);
  if (target == symbol->start)
    return name;
  g_autofree char *inside = g_strdup_printf("%s+0x%" PRIx64, name, target - symbol->start);
  return intern(inside);
}

/* Neighbours mostly have the same frames, and then share them. */
static void add_frames(Routine *routine, ListedInstruction *listed, GArray *frames) {
  if (frames->len == 0)
    g_array_append_vals(frames, &(Frame){.function = NO_ID, .file = NO_ID}, 1);
  GArray *all = routine->frames;
  if (all->len < frames->len || memcmp(&g_array_index(all, Frame, all->len - frames->len),
                                       frames->data, frames->len * sizeof(Frame)) != 0)
    g_array_append_vals(all, frames->data, frames->len);
  listed->first_frame = all->len - frames->len;
  listed->frame_count = frames->len;
}

void disassemble_routine(Disassembler *disassembler, const CodeRange *range,
                         const GArray *instructions) {
  Routine *routine =
      profile_add_routine(disassembler->profile, disassembler->module, range->start, range->end);
  const Symbol *symbol = symbols_at(binary_symbols(disassembler->binary), range->start);
  routine->symbol = symbol ? shown_name(disassembler, symbol->name) : NULL;
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  for (guint i = 0; i < instructions->len; i++) {
    ListedInstruction listed = {.instruction = g_array_index(instructions, Instruction, i)};
    uint64_t address = listed.instruction.address;
    Instruction again;
    if (!decode_instruction(disassembler->decoder, range->bytes + (address - range->start),
                            range->end - address, address, &again, g_string_truncate(text, 0)))
      g_string_assign(text, "unknown");
    listed.text = g_string_chunk_insert(routine->texts, text->str);
    listed.target_name = target_name(disassembler, &listed.instruction, range);
    binary_frames(disassembler->binary, address, frames);
    add_frames(routine, &listed, frames);
    g_array_append_val(routine->instructions, listed);
  }
}

/* The name of the stub or slot that a call of exactly this length goes through, or NULL. */
static char *imported_name(Disassembler *disassembler, uint64_t start, size_t length) {
  DwarfCursor bytes = elf_file_bytes(binary_file(disassembler->binary), start);
  Instruction call;
  if (!decode_instruction(disassembler->decoder, bytes.next, bytes.left, start, &call, NULL) ||
      call.flow != FLOW_CALL || call.length != length)
    return NULL;
  if (!call.target)
    return g_strdup(slot_symbol(disassembler, &call));
  const Symbol *stub = symbols_at(binary_symbols(disassembler->binary), call.target);
  if (!stub || stub->start != call.target || !g_str_has_suffix(stub->name, STUB_SUFFIX))
    return NULL;
  return g_strndup(stub->name, strlen(stub->name) - strlen(STUB_SUFFIX));
}

/* Decoding backwards is a guess, but bytes that name a stub exactly are no accident. */
const char *imported_callee_at(Disassembler *disassembler, uint64_t address) {
  enum { SHORTEST_CALL = 4, LONGEST_CALL = 6 };
  for (size_t length = SHORTEST_CALL; length <= LONGEST_CALL; length++) {
    g_autofree char *name = imported_name(disassembler, address + 1 - length, length);
    /* C++ exports what it calls, and the callee's own name is the more readable. */
    if (name)
      return is_mangled(name) ? NULL : intern(name);
  }
  return NULL;
}
