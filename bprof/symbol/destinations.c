#include "symbol/destinations.h"

#include "code/flow_graph.h"
#include "symbol/plt.h"

struct Destinations {
  Binary *binary;
  Decoder *decoder;
  GHashTable *slots; /* from plt_read_slots, once it is needed */
  GHashTable *exits; /* from a function's start to its array of Exit */
};

Destinations *destinations_new(Binary *binary) {
  Decoder *decoder = decoder_new(instruction_set_of(binary_file(binary)->header.e_machine));
  if (!decoder)
    return NULL;
  Destinations *destinations = g_new(Destinations, 1);
  *destinations =
      (Destinations){binary, decoder, NULL,
                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
  return destinations;
}

void destinations_free(Destinations *destinations) {
  decoder_free(destinations->decoder);
  g_clear_pointer(&destinations->slots, g_hash_table_unref);
  g_hash_table_unref(destinations->exits);
  g_free(destinations);
}

Decoder *destinations_decoder(const Destinations *destinations) {
  return destinations->decoder;
}

static const char *import_of_slot(Destinations *destinations, uint64_t slot) {
  if (!destinations->slots)
    destinations->slots = plt_read_slots(binary_file(destinations->binary));
  const char *name = g_hash_table_lookup(destinations->slots, GSIZE_TO_POINTER(slot));
  return name && *name ? intern(name) : NULL;
}

static const char *import_of_stub(Destinations *destinations, uint64_t address) {
  const Symbol *stub = symbols_at(binary_symbols(destinations->binary), address);
  if (!stub || stub->start != address || !stub->is_stub)
    return NULL;
  g_autofree char *name = g_strndup(stub->name, strlen(stub->name) - strlen(PLT_SUFFIX));
  return intern(name);
}

Destination destination_of(Destinations *destinations, const Instruction *instruction) {
  if (instruction->target)
    return (Destination){instruction->target, import_of_stub(destinations, instruction->target)};
  bool uses_slot = (instruction->flow == FLOW_CALL || instruction->flow == FLOW_JUMP) &&
                   instruction->data_address;
  return (Destination){0,
                       uses_slot ? import_of_slot(destinations, instruction->data_address) : NULL};
}

/* Decoding backwards is a guess, but bytes that name a function's start are no accident. */
Destination destination_of_call(Destinations *destinations, uint64_t address) {
  uint64_t after = address + 1, start, end;
  size_t room = LONGEST_NAMED_CALL;
  DwarfCursor bytes;
  /* A call may be the first thing in its section. */
  while ((bytes = elf_file_bytes(binary_file(destinations->binary), after - room)).left < room)
    if (--room < SHORTEST_NAMED_CALL)
      return (Destination){0};
  const uint8_t *last = bytes.next + room;
  size_t size = decoder_call_size(destinations->decoder, last, room);
  Instruction call;
  if (!decode_instruction(destinations->decoder, last - size, size, after - size, &call, NULL) ||
      call.flow != FLOW_CALL)
    return (Destination){0};
  Destination found = destination_of(destinations, &call);
  bool is_start =
      found.import ||
      (found.address && binary_function_bounds(destinations->binary, found.address, &start, &end) &&
       start == found.address);
  return is_start ? found : (Destination){0};
}

static void find_exits(Destinations *destinations, const CodeRange *range, GArray *exits) {
  g_autoptr(GArray) no_starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  g_autoptr(GArray) code = sweep_code(destinations->decoder, range, no_starts);
  g_autoptr(FlowGraph) graph = NULL; /* only a jump through a pointer needs it */
  for (guint i = 0; i < code->len; i++) {
    const Instruction *jump = &g_array_index(code, Instruction, i);
    if ((jump->flow != FLOW_JUMP && jump->flow != FLOW_CONDITIONAL) ||
        (jump->target >= range->start && jump->target < range->end))
      continue;
    Exit exit = {jump->address + jump->length - 1, destination_of(destinations, jump)};
    bool is_named = jump->target || exit.destination.import;
    if (!is_named && !graph)
      graph = flow_graph_new(code, binary_file(destinations->binary));
    if (is_named || flow_graph_may_leave_indirectly(graph))
      g_array_append_val(exits, exit);
  }
}

const GArray *exits_of_function(Destinations *destinations, uint64_t address) {
  CodeRange range = {0};
  bool is_found = binary_function_code(destinations->binary, address, &range);
  void *key = GSIZE_TO_POINTER(is_found ? range.start : 0);
  GArray *exits = g_hash_table_lookup(destinations->exits, key);
  if (exits)
    return exits;
  exits = g_array_new(FALSE, FALSE, sizeof(Exit));
  g_hash_table_insert(destinations->exits, key, exits);
  if (is_found)
    find_exits(destinations, &range, exits);
  return exits;
}
