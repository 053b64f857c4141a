/* The state machine that turns a line program's opcodes into rows. */
#include "symbol/line_program.h"

#include "base/arrays.h"

#include <dwarf.h>

typedef struct {
  const LineProgram *program;
  DwarfCursor cursor;
  LineRows *output;
  LineRow row;        /* the registers that matter here */
  uint32_t first_row; /* of the sequence under way */
  bool is_disordered; /* its addresses ran backwards, as they do from a linker's tombstone of -1 */
} Machine;

static void check_order(Machine *machine) {
  const GArray *rows = machine->output->rows;
  if (rows->len > machine->first_row &&
      machine->row.address < g_array_index(rows, LineRow, rows->len - 1).address)
    machine->is_disordered = true;
}

static void add_row(Machine *machine) {
  check_order(machine);
  ARRAY_PUSH_RESERVED(machine->output->rows, LineRow, machine->row); /* each takes an opcode */
}

static void begin_sequence(Machine *machine) {
  machine->row = (LineRow){.file = 1, .line = 1};
  machine->first_row = machine->output->rows->len;
  machine->is_disordered = false;
}

static void end_sequence(Machine *machine) {
  check_order(machine);
  GArray *rows = machine->output->rows;
  LineSequence sequence = {machine->first_row, rows->len - machine->first_row,
                           machine->row.address};
  if (sequence.row_count > 0 && !machine->is_disordered)
    g_array_append_val(machine->output->sequences, sequence);
  else
    g_array_set_size(rows, machine->first_row);
  begin_sequence(machine);
}

static void advance(Machine *machine, uint64_t instructions) {
  machine->row.address += instructions * machine->program->instruction_size;
}

static void run_special(Machine *machine, uint8_t opcode) {
  const LineProgram *program = machine->program;
  int adjusted = opcode - program->opcode_base;
  advance(machine, adjusted / program->line_range);
  machine->row.line += program->line_base + adjusted % program->line_range;
  add_row(machine);
}

static void run_extended(Machine *machine) {
  DwarfCursor operands = dwarf_cursor_part(&machine->cursor, dwarf_cursor_uleb(&machine->cursor));
  uint8_t opcode = dwarf_cursor_number(&operands, 1);
  if (opcode == DW_LNE_end_sequence)
    end_sequence(machine);
  else if (opcode == DW_LNE_set_address)
    machine->row.address = dwarf_cursor_number(&operands, operands.left);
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
    machine->row.line += dwarf_cursor_leb128(cursor, true);
    break;
  case DW_LNS_set_file:
    machine->row.file = dwarf_cursor_uleb(cursor);
    break;
  case DW_LNS_const_add_pc:
    advance(machine, (UINT8_MAX - program->opcode_base) / program->line_range);
    break;
  case DW_LNS_fixed_advance_pc:
    machine->row.address += dwarf_cursor_number(cursor, 2);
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
  const LineRow *first = &g_array_index(rows->rows, LineRow, sequence->first_row);
  uint32_t low = 0, high = sequence->row_count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    if (first[middle].address <= address)
      low = middle;
    else
      high = middle;
  }
  return first + low;
}
