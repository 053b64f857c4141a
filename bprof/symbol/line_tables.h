/* A module's line tables, decoded on demand, with their files entered in a profile. */
#ifndef BPROF_SYMBOL_LINE_TABLES_H
#define BPROF_SYMBOL_LINE_TABLES_H

#include "elf/elf_file.h"
#include "model/profile.h"
#include "symbol/dies.h"
#include "symbol/line_program.h"
#include "symbol/source_files.h"

typedef struct LineTables LineTables;
typedef struct LineTable LineTable;

/* `code` is the file that tells live addresses from discarded ones. Both must outlive the result.
 * `has_shared_strings` is false where dwz's file is missing. */
LineTables *line_tables_new(const SourceFiles *files, const ElfFile *code, bool has_shared_strings);
void line_tables_free(LineTables *tables);

/* Whether any table that was needed could not be read to its end. */
bool line_tables_are_damaged(const LineTables *tables);

/* Owned by `tables`. A unit without a table gets an empty one. */
LineTable *line_table_of(LineTables *tables, Dwarf_CU *unit);

/* NO_ID if the table has no such file. */
Id line_table_file(LineTable *table, uint64_t index);

/* The row that owns an instruction, or NULL. */
const LineRow *line_table_row(LineTable *table, uint64_t address);

/* The first of the rows at the address of that one, which is where a function opens. */
const LineRow *line_table_opening_row(LineTable *table, uint64_t address);

/* The address of each live row for a line of a file of the profile, as an array of uint64_t. */
GArray *line_table_addresses(LineTable *table, Id file, uint32_t line);

/* The line that a function which is defined at `file` and `line` has at an address, where the
 * linker has laid several functions over each other. 0 if it has none of its own there. */
uint32_t line_table_folded_line(LineTable *table, uint64_t address, Id file, uint32_t line);

/* Adds the addresses that the table covers to `map`. */
void line_table_add_ranges(LineTable *table, RangeMap *map, uint32_t value);

/* Asks which of the table's files need their lines of code. False if none does. */
bool line_table_choose_files(LineTable *table, const SymbolOptions *options);

/* Both add to the code_lines of the chosen files: one line, and those of all live rows. */
void line_table_mark_line(LineTable *table, uint64_t file, uint32_t line);
void line_table_mark_rows(LineTable *table);

#endif
