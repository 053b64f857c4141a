#include "suites.h"
#include "symbol/line_program.h"

#include <dwarf.h>

#define SET_ADDRESS(low) 0, 3, DW_LNE_set_address, (low), 0x10
#define END_SEQUENCE 0, 1, DW_LNE_end_sequence
/* For the line_base of -5, line_range of 14 and opcode_base of 13 in HEADER. */
#define SPECIAL(bytes, lines) ((bytes)*14 + (lines) + 5 + 13)

/* DWARF 4, from its parameters on: one directory, and the files a.c, lib/b.h and /c.h. */
static const char HEADER[] = "\1\1\1\373\16\15"
                             "\0\1\1\1\1\0\0\0\1\0\0\1"
                             "lib\0\0"
                             "a.c\0\0\0\0"
                             "b.h\0\1\0\0"
                             "/c.h\0\1\0\0";

#define ADVANCE_LINE(lines) DW_LNS_advance_line, (lines)&0x7f
#define LONG_COLUMN DW_LNS_set_column, 0x81, 1

static const uint8_t OPCODES[] = {
    /* Lines 10 and 12 at 0x1000. */
    SET_ADDRESS(0x00), ADVANCE_LINE(9), DW_LNS_copy, SPECIAL(0, 2),
    /* Line 9 of b.h from 0x1004 to 0x1015. */
    LONG_COLUMN, DW_LNS_set_file, 2, SPECIAL(4, -3), DW_LNS_const_add_pc, END_SEQUENCE,
    /* A sequence that runs backwards. */
    SET_ADDRESS(0x08), DW_LNS_copy, SET_ADDRESS(0x04), DW_LNS_copy, END_SEQUENCE,
    /* One that overlaps the first: line 0 from 0x1002 to 0x1102. */
    SET_ADDRESS(0x02), ADVANCE_LINE(-1), DW_LNS_copy, DW_LNS_fixed_advance_pc, 0, 1, END_SEQUENCE};

static GByteArray *make_unit(size_t opcode_count) {
  uint32_t length = 2 + 4 + sizeof HEADER + opcode_count;
  const uint8_t start[] = {length, 0, 0, 0, 4, 0, sizeof HEADER, 0, 0, 0};
  GByteArray *unit = g_byte_array_append(g_byte_array_new(), start, sizeof start);
  g_byte_array_append(unit, (const uint8_t *)HEADER, sizeof HEADER);
  return g_byte_array_append(unit, OPCODES, opcode_count);
}

static LineProgram *open_unit(const uint8_t *bytes, size_t size) {
  return line_program_open(&(LineSections){.line = {.next = bytes, .left = size}}, 0);
}

START_TEST(sequences_stay_apart_and_the_last_row_owns_an_address) {
  g_autoptr(GByteArray) unit = make_unit(sizeof OPCODES);
  g_autoptr(LineProgram) program = open_unit(unit->data, unit->len);
  LineRows rows;
  ck_assert(line_program_run(program, &rows));
  ck_assert_uint_eq(rows.sequences->len, 2);
  const LineSequence *sequences = (const LineSequence *)rows.sequences->data;
  ck_assert_uint_eq(sequences[0].end, 0x1015);
  ck_assert_uint_eq(line_rows_find(&rows, sequences, 0x1003)->line, 12);
  ck_assert_uint_eq(line_rows_find(&rows, sequences, 0x1003)->file, 1);
  ck_assert_uint_eq(line_rows_find(&rows, sequences, 0x1004)->line, 9);
  ck_assert_uint_eq(line_rows_find(&rows, sequences, 0x1014)->file, 2);
  ck_assert_uint_eq(sequences[1].end, 0x1102);
  ck_assert_uint_eq(line_rows_find(&rows, sequences + 1, 0x1003)->line, 0);
  line_rows_clear(&rows);
}
END_TEST

START_TEST(paths_are_joined_to_their_directories) {
  static const char *const expected[] = {NULL, "/src/a.c", "/src/lib/b.h", "/c.h", NULL};
  g_autoptr(GByteArray) unit = make_unit(0);
  g_autoptr(LineProgram) program = open_unit(unit->data, unit->len);
  for (size_t file = 0; file < G_N_ELEMENTS(expected); file++) {
    g_autofree char *path = line_program_path(program, file, "/src");
    ck_assert_pstr_eq(path, expected[file]);
  }
}
END_TEST

START_TEST(a_unit_that_is_cut_is_refused) {
  g_autoptr(GByteArray) unit = make_unit(sizeof OPCODES);
  for (size_t size = 0; size < unit->len; size++)
    ck_assert_ptr_null(open_unit(unit->data, size));
}
END_TEST

START_TEST(damage_spares_the_sequences_before_it) {
  g_autoptr(GByteArray) unit = make_unit(sizeof OPCODES - 1);
  g_autoptr(LineProgram) program = open_unit(unit->data, unit->len);
  LineRows rows;
  ck_assert(!line_program_run(program, &rows));
  ck_assert_uint_eq(rows.sequences->len, 1);
  line_rows_clear(&rows);
}
END_TEST

UNIT_SUITE("line program", sequences_stay_apart_and_the_last_row_owns_an_address,
           paths_are_joined_to_their_directories, a_unit_that_is_cut_is_refused,
           damage_spares_the_sequences_before_it)
