#include "symbol/disassembly.h"

#include "model/routine.h"
#include "symbol/demangle.h"

#include <inttypes.h>

struct Disassembler {
  Profile *profile;
  Id module;
  Binary *binary;
  Decoder *decoder;
  bool keeps_mangled;
  Destinations *destinations;
  GHashTable *names; /* from a symbol's name to the one that is shown */
};

Disassembler *disassembler_new(Profile *profile, Id module, Binary *binary, Decoder *decoder,
                               Destinations *destinations, const SymbolOptions *options) {
  Disassembler *disassembler = g_new(Disassembler, 1);
  *disassembler = (Disassembler){.profile = profile,
                                 .module = module,
                                 .binary = binary,
                                 .decoder = decoder,
                                 .destinations = destinations,
                                 .keeps_mangled = options->keeps_mangled,
                                 .names = g_hash_table_new(NULL, NULL)};
  return disassembler;
}

void disassembler_free(Disassembler *disassembler) {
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
  g_autofree char *name = g_strconcat(readable ? readable : function,
                                      g_str_has_suffix(symbol, PLT_SUFFIX) ? PLT_SUFFIX : "", NULL);
  known = intern(name);
  g_hash_table_insert(disassembler->names, (void *)symbol, (void *)known);
  return known;
}

static const char *target_name(Disassembler *disassembler, const Instruction *instruction,
                               const CodeRange *range) {
  uint64_t target = instruction->target;
  if (!target) {
    const char *symbol = destination_of(disassembler->destinations, instruction).import;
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
