/* Decodes one unit's part of .debug_line, DWARF 2 to 5, from bytes that need not be sound.
 *
 * libdw's decoder sorts all of a unit's rows together, which mixes the rows of functions that the
 * linker discarded with those of live code. This one keeps each sequence of rows apart. */
#ifndef BPROF_SYMBOL_LINE_PROGRAM_H
#define BPROF_SYMBOL_LINE_PROGRAM_H

#include "elf/cursor.h"

#include <glib.h>

enum { MD5_SIZE = 16 };

/* .debug_line, .debug_line_str and .debug_str. The bytes must outlive the programs. */
typedef struct {
  DwarfCursor line, line_strings, strings;
} LineSections;

typedef struct {
  const char *name; /* NULL if the entry has none */
  uint64_t directory;
  const uint8_t *md5; /* MD5_SIZE bytes, or NULL */
} LineFile;

/* Of several rows at one address, the last owns the instruction. A row that only goes on with the
 * line before it is left out, unless it starts a statement, as that of a function does. */
typedef struct {
  uint64_t address;
  uint32_t file;
  uint32_t line;
} LineRow;

/* At least one row, in the order of their addresses, none of which is past `end`. */
typedef struct {
  uint32_t first_row;
  uint32_t row_count;
  uint64_t end;
} LineSequence;

typedef struct {
  GArray *rows;      /* LineRow */
  GArray *sequences; /* LineSequence */
} LineRows;

typedef struct {
  uint16_t version;
  GPtrArray *directories; /* both are indexed as the program and the unit's entries count them */
  GArray *files;          /* LineFile */
  uint8_t instruction_size;
  bool begins_as_statement;
  int8_t line_base;
  uint8_t line_range;
  uint8_t opcode_base;
  const uint8_t *operand_counts;
  DwarfCursor opcodes;
} LineProgram;

/* Reads the header at `offset`. NULL if it is damaged or of an unknown version. */
LineProgram *line_program_open(const LineSections *sections, uint64_t offset);
void line_program_free(LineProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineProgram, line_program_free)

/* A file's name, joined to its directory and to the unit's (which may be NULL). ".." stays, as only
 * the file system knows where it leads. NULL if there is no such file. The caller frees it. */
char *line_program_path(const LineProgram *program, uint64_t file, const char *unit_directory);

/* Fills `rows`, which the caller clears. False after damage, with the sequences before it. */
bool line_program_run(const LineProgram *program, LineRows *rows);
void line_rows_clear(LineRows *rows);

/* The row that owns an address, which must lie inside the sequence. */
const LineRow *line_rows_find(const LineRows *rows, const LineSequence *sequence, uint64_t address);

#endif
