/* The state machine that turns a line program's opcodes into rows. */
#include "symbol/line_program.h"

#include "base/arrays.h"

#include <dwarf.h>

typedef struct {
  const LineProgram *program;
  DwarfCursor cursor;
  LineRows *output;
  uint64_t address, row_address; /* the present one, and that of the latest row */
  uint32_t file, line;
  bool is_statement;
  uint32_t first_row; /* of the sequence under way */
  bool is_disordered; /* its addresses ran backwards, as they do from a linker's tombstone of -1 */
} Machine;

static inline void add_row(Machine *machine) {
  GArray *rows = machine->output->rows;
  machine->is_disordered |= machine->address < machine->row_address;
  machine->row_address = machine->address;
  if (rows->len > machine->first_row) {
    const LineRow *last = &g_array_index(rows, LineRow, rows->len - 1);
    if (last->line == machine->line && last->file == machine->file &&
        (!machine->is_statement || last->address == machine->address))
      return;
  }
  /* Each takes an opcode. */
  *ARRAY_ADD_RESERVED(rows, LineRow) = (LineRow){machine->address, machine->file, machine->line};
}

static void begin_sequence(Machine *machine) {
  machine->address = machine->row_address = 0;
  machine->file = machine->line = 1;
  machine->is_statement = machine->program->begins_as_statement;
  machine->first_row = machine->output->rows->len;
  machine->is_disordered = false;
}

static void end_sequence(Machine *machine) {
  GArray *rows = machine->output->rows;
  LineSequence sequence = {machine->first_row, rows->len - machine->first_row, machine->address};
  if (sequence.row_count > 0 && !machine->is_disordered && machine->address >= machine->row_address)
    g_array_append_val(machine->output->sequences, sequence);
  else
    g_array_set_size(rows, machine->first_row);
  begin_sequence(machine);
}

static void advance(Machine *machine, uint64_t instructions) {
  machine->address += instructions * machine->program->instruction_size;
}

static void run_special(Machine *machine, uint8_t opcode) {
  const LineProgram *program = machine->program;
  unsigned adjusted = opcode - program->opcode_base;
  advance(machine, adjusted / program->line_range);
  machine->line += program->line_base + (int)(adjusted % program->line_range);
  add_row(machine);
}

static void run_extended(Machine *machine) {
  DwarfCursor operands = dwarf_cursor_part(&machine->cursor, dwarf_cursor_uleb(&machine->cursor));
  uint8_t opcode = dwarf_cursor_number(&operands, 1);
  if (opcode == DW_LNE_end_sequence)
    end_sequence(machine);
  else if (opcode == DW_LNE_set_address)
    machine->address = dwarf_cursor_number(&operands, operands.left);
}

static void run_standard(Machine *machine, uint8_t opcode) {
  const LineProgram *program = machine->program;
  DwarfCursor *cursor = &machine->cursor;
  switch (opcode) {
  case DW_LNS_copy:
    add_row(machine);
    break;
  case DW_LNS_advance_pc:
    advance(machine, dwarf_cursor_uleb(cursor));
    break;
  case DW_LNS_advance_line:
    machine->line += dwarf_cursor_leb128(cursor, true);
    break;
  case DW_LNS_set_file:
    machine->file = dwarf_cursor_uleb(cursor);
    break;
  case DW_LNS_negate_stmt:
    machine->is_statement = !machine->is_statement;
    break;
  case DW_LNS_const_add_pc:
    advance(machine, (UINT8_MAX - program->opcode_base) / program->line_range);
    break;
  case DW_LNS_fixed_advance_pc:
    machine->address += dwarf_cursor_number(cursor, 2);
    break;
  default:
    for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
      dwarf_cursor_uleb(cursor);
  }
}

bool line_program_run(const LineProgram *program, LineRows *rows) {
  *rows = (LineRows){
      g_array_sized_new(FALSE, FALSE, sizeof(LineRow), MIN(program->opcodes.left, G_MAXUINT)),
      g_array_new(FALSE, FALSE, sizeof(LineSequence))};
  Machine machine = {.program = program, .cursor = program->opcodes, .output = rows};
  begin_sequence(&machine);
  while (machine.cursor.left > 0) {
    uint8_t opcode = dwarf_cursor_number(&machine.cursor, 1);
    if (opcode >= program->opcode_base)
      run_special(&machine, opcode);
    else if (opcode == 0)
      run_extended(&machine);
    else
      run_standard(&machine, opcode);
  }
  return !machine.cursor.has_failed && rows->rows->len == machine.first_row;
}

void line_rows_clear(LineRows *rows) {
  g_clear_pointer(&rows->rows, g_array_unref);
  g_clear_pointer(&rows->sequences, g_array_unref);
}

const LineRow *line_rows_find(const LineRows *rows, const LineSequence *sequence,
                              uint64_t address) {
  const LineRow *row = &g_array_index(rows->rows, LineRow, sequence->first_row);
  for (uint32_t count = sequence->row_count; count > 1; count -= count / 2)
    row += row[count / 2].address <= address ? count / 2 : 0;
  return row;
}
