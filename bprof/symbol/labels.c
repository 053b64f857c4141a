/* An assembler lists every label as a symbol with neither type nor size, just as it lists a static
 * function whose author gave it none. So a label needs evidence: its name, or the code before it.
 */
#include "symbol/labels.h"

#include "code/decoder.h"
#include "symbol/symbol.h"

/* How the code of a run of symbols without sizes reaches an address. */
typedef struct {
  GHashTable *called;       /* addresses that are called, or are taken as a pointer */
  GHashTable *first_source; /* an address to that of the first instruction that leads there */
} Arrivals;

static bool may_be_label(const Symbol *symbol) {
  return symbol->is_local && !symbol->is_typed && !symbol->is_sized;
}

/* NASM writes ".rows" after "mix" as "mix.rows", and a label in a macro as "..@2.again". */
static bool is_named_as_label(const Symbol *symbol) {
  return strchr(symbol->name, '.');
}

static void note_arrival(Arrivals *arrivals, uint64_t from, uint64_t to) {
  if (to > from && !g_hash_table_contains(arrivals->first_source, GSIZE_TO_POINTER(to)))
    g_hash_table_insert(arrivals->first_source, GSIZE_TO_POINTER(to), GSIZE_TO_POINTER(from));
}

static void read_arrivals(const ElfFile *file, Decoder *decoder, const Symbol *symbol,
                          Arrivals *arrivals) {
  DwarfCursor code = elf_file_bytes(file, symbol->start);
  size_t size = MIN(code.left, symbol->end - symbol->start);
  Instruction next;
  bool runs_on = true;
  for (size_t at = 0; at < size; at += next.length) {
    if (!decode_instruction(decoder, code.next + at, size - at, symbol->start + at, &next, NULL))
      return;
    if (next.flow == FLOW_JUMP || next.flow == FLOW_CONDITIONAL)
      note_arrival(arrivals, next.address, next.target);
    else if (next.target || next.data_address)
      g_hash_table_add(arrivals->called, GSIZE_TO_POINTER(next.target ?: next.data_address));
    if (!next.is_padding)
      runs_on = next.flow != FLOW_JUMP && next.flow != FLOW_RETURN && next.flow != FLOW_TRAP;
  }
  if (runs_on && size > 0)
    note_arrival(arrivals, symbol->end - 1, symbol->end);
}

/* A label is what the function before it runs or jumps into, and nothing calls. */
static void mark_run(const ElfFile *file, Decoder *decoder, Symbol *first, Symbol *end) {
  g_autoptr(GHashTable) called = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) first_source = g_hash_table_new(NULL, NULL);
  bool needs_code = false;
  for (const Symbol *symbol = first + 1; symbol < end; symbol++)
    needs_code |= may_be_label(symbol) && !is_named_as_label(symbol);
  for (const Symbol *symbol = first; decoder && needs_code && symbol < end; symbol++)
    read_arrivals(file, decoder, symbol, &(Arrivals){called, first_source});
  const Symbol *function = first;
  for (Symbol *symbol = first + 1; symbol < end; symbol++) {
    void *key = GSIZE_TO_POINTER(symbol->start);
    bool is_entered = GPOINTER_TO_SIZE(g_hash_table_lookup(first_source, key)) >= function->start &&
                      g_hash_table_contains(first_source, key) &&
                      !g_hash_table_contains(called, key);
    symbol->is_label = may_be_label(symbol) && (is_named_as_label(symbol) || is_entered);
    if (!symbol->is_label)
      function = symbol;
  }
}

void mark_labels(const ElfFile *file, GArray *symbols) {
  g_autoptr(Decoder) decoder = decoder_new(instruction_set_of(file->header.e_machine));
  Symbol *all = (Symbol *)symbols->data;
  for (guint first = 0, end; first < symbols->len; first = end) {
    end = first + 1;
    while (end < symbols->len && !all[first].is_sized && !all[end].is_sized &&
           all[end].start <= all[end - 1].end)
      end++;
    if (end > first + 1)
      mark_run(file, decoder, all + first, all + end);
  }
}
