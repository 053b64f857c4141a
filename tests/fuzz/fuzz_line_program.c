/* The input serves as .debug_line, and as both sections of strings. */
#include "symbol/line_program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_sequence(const LineRows *rows, const LineSequence *sequence) {
  const LineRow *first = &g_array_index(rows->rows, LineRow, sequence->first_row);
  g_assert(sequence->row_count > 0 && sequence->first_row + sequence->row_count <= rows->rows->len);
  for (uint32_t i = 0; i < sequence->row_count; i++) {
    const LineRow *owner = line_rows_find(rows, sequence, first[i].address);
    g_assert(owner >= first + i && owner->address == first[i].address);
    g_assert(owner->address <= sequence->end);
  }
}

static void decode(DwarfCursor bytes) {
  g_autoptr(LineProgram) program = line_program_open(&(LineSections){bytes, bytes, bytes}, 0);
  if (!program)
    return;
  for (guint file = 0; file <= program->files->len; file++)
    g_free(line_program_path(program, file, file % 2 ? "build" : NULL));
  LineRows rows;
  line_program_run(program, &rows);
  for (guint i = 0; i < rows.sequences->len; i++)
    check_sequence(&rows, &g_array_index(rows.sequences, LineSequence, i));
  line_rows_clear(&rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  decode((DwarfCursor){.next = data, .left = size});
  decode((DwarfCursor){.next = data, .left = size, .is_big_endian = true});
  return 0;
}
