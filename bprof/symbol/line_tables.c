#include "symbol/line_tables.h"

struct LineTables {
  const SourceFiles *files;
  const ElfFile *code;
  GHashTable *sections; /* Dwarf to LineSections */
  GHashTable *by_unit;  /* Dwarf_CU to LineTable */
  bool has_shared_strings;
  bool is_damaged;
};

typedef struct {
  Id id;
  bool is_entered;
  bool is_chosen;
} TableFile;

struct LineTable {
  LineTables *owner;
  LineProgram *program; /* or NULL */
  const char *directory;
  TableFile *files;
  guint file_count;
  LineRows rows; /* with live sequences only; these two are NULL until needed */
  RangeMap *sequences;
  uint32_t latest_row; /* the last answer, which the next one often follows closely */
};

static void drop_rows(LineTable *table) {
  line_rows_clear(&table->rows);
  g_clear_pointer(&table->sequences, range_map_free);
}

static void free_table(void *data) {
  LineTable *table = data;
  drop_rows(table);
  g_clear_pointer(&table->program, line_program_free);
  g_free(table->files);
  g_free(table);
}

LineTables *line_tables_new(const SourceFiles *files, const ElfFile *code,
                            bool has_shared_strings) {
  LineTables *tables = g_new(LineTables, 1);
  *tables = (LineTables){
      .files = files,
      .code = code,
      .has_shared_strings = has_shared_strings,
      .sections = g_hash_table_new_full(NULL, NULL, NULL, g_free),
      .by_unit = g_hash_table_new_full(NULL, NULL, NULL, free_table),
  };
  return tables;
}

void line_tables_free(LineTables *tables) {
  g_hash_table_unref(tables->by_unit);
  g_hash_table_unref(tables->sections);
  g_free(tables);
}

bool line_tables_are_damaged(const LineTables *tables) {
  return tables->is_damaged;
}

/* libdw unpacked any compressed section when it opened the file. */
static const LineSections *sections_of(LineTables *tables, Dwarf *dwarf) {
  LineSections *sections = g_hash_table_lookup(tables->sections, dwarf);
  if (sections)
    return sections;
  Elf *elf = dwarf_getelf(dwarf);
  sections = g_new(LineSections, 1);
  *sections = (LineSections){
      .line = elf_section_bytes(elf, elf_section_named(elf, ".debug_line")),
      .line_strings = elf_section_bytes(elf, elf_section_named(elf, ".debug_line_str")),
      .strings = elf_section_bytes(elf, elf_section_named(elf, ".debug_str")),
  };
  g_hash_table_insert(tables->sections, dwarf, sections);
  return sections;
}

static const char *compilation_directory(Dwarf_Die *unit, bool has_shared_strings) {
  Dwarf_Attribute attribute;
  if (!dwarf_attr(unit, DW_AT_comp_dir, &attribute))
    return NULL;
  bool is_shared = attribute.form == DW_FORM_GNU_strp_alt || attribute.form == DW_FORM_strp_sup;
  return is_shared && !has_shared_strings ? NULL : dwarf_formstring(&attribute);
}

static void read_header(LineTable *table, Dwarf_CU *unit) {
  Dwarf_Die die;
  Dwarf_Attribute attribute;
  Dwarf_Word offset;
  if (dwarf_cu_info(unit, NULL, NULL, &die, NULL, NULL, NULL, NULL) != 0 ||
      dwarf_formudata(dwarf_attr(&die, DW_AT_stmt_list, &attribute), &offset) != 0)
    return;
  table->program = line_program_open(sections_of(table->owner, dwarf_cu_getdwarf(unit)), offset);
  if (!table->program) {
    table->owner->is_damaged = true;
    return;
  }
  table->directory = compilation_directory(&die, table->owner->has_shared_strings);
  table->file_count = table->program->files->len;
  table->files = g_new0(TableFile, table->file_count);
}

/* A unit in a .dwo file uses the table of its skeleton. */
static Dwarf_CU *table_holder(Dwarf_CU *unit) {
  uint8_t type;
  Dwarf_Die skeleton;
  if (dwarf_cu_info(unit, NULL, &type, NULL, NULL, NULL, NULL, NULL) == 0 &&
      type == DW_UT_split_compile &&
      dwarf_cu_info(unit, NULL, NULL, NULL, &skeleton, NULL, NULL, NULL) == 0 && skeleton.cu)
    return skeleton.cu;
  return unit;
}

LineTable *line_table_of(LineTables *tables, Dwarf_CU *unit) {
  unit = table_holder(unit);
  LineTable *table = g_hash_table_lookup(tables->by_unit, unit);
  if (table)
    return table;
  table = g_new0(LineTable, 1);
  table->owner = tables;
  read_header(table, unit);
  g_hash_table_insert(tables->by_unit, unit, table);
  return table;
}

static char *file_path(const LineTable *table, uint64_t index) {
  g_autofree char *path = line_program_path(table->program, index, table->directory);
  return path ? source_files_path(table->owner->files, path) : NULL;
}

Id line_table_file(LineTable *table, uint64_t index) {
  if (index >= table->file_count)
    return NO_ID;
  TableFile *file = &table->files[index];
  if (!file->is_entered) {
    g_autofree char *path = file_path(table, index);
    const uint8_t *md5 = g_array_index(table->program->files, LineFile, index).md5;
    file->id = source_files_add(table->owner->files, path, md5 ? intern_hex(md5, MD5_SIZE) : NULL);
    file->is_entered = true;
  }
  return file->id;
}

static const LineSequence *sequence_at(const LineTable *table, guint index) {
  return &g_array_index(table->rows.sequences, LineSequence, index);
}

static const LineRow *first_row(const LineTable *table, const LineSequence *sequence) {
  return &g_array_index(table->rows.rows, LineRow, sequence->first_row);
}

static void add_sequences(const LineTable *table, RangeMap *map, const uint32_t *value) {
  for (guint i = table->rows.sequences->len; i-- > 0;) {
    const LineSequence *sequence = sequence_at(table, i);
    range_map_add(map, first_row(table, sequence)->address, sequence->end, value ? *value : i);
  }
}

/* The rows of a function that the linker discarded stay in the table, moved to address 0. */
static bool load_rows(LineTable *table) {
  if (!table->program || table->sequences)
    return table->program;
  table->owner->is_damaged |= !line_program_run(table->program, &table->rows);
  guint live = 0;
  for (guint i = 0; i < table->rows.sequences->len; i++) {
    const LineSequence *sequence = sequence_at(table, i);
    if (elf_file_holds_code(table->owner->code, first_row(table, sequence)->address))
      g_array_index(table->rows.sequences, LineSequence, live++) = *sequence;
  }
  g_array_set_size(table->rows.sequences, live);
  table->sequences = range_map_new();
  add_sequences(table, table->sequences, NULL);
  return true;
}

static const LineSequence *find_sequence(LineTable *table, uint64_t address) {
  uint32_t index;
  return load_rows(table) && range_map_find(table->sequences, address, &index)
             ? sequence_at(table, index)
             : NULL;
}

const LineRow *line_table_row(LineTable *table, uint64_t address) {
  const LineSequence *sequence = find_sequence(table, address);
  if (!sequence)
    return NULL;
  enum { NEAR = 64 };
  const LineRow *rows = &g_array_index(table->rows.rows, LineRow, 0);
  uint32_t from = table->latest_row;
  bool is_near = from >= sequence->first_row &&
                 from + NEAR < sequence->first_row + sequence->row_count &&
                 rows[from].address <= address && address < rows[from + NEAR].address;
  const LineRow *row =
      line_rows_find(&table->rows, is_near ? &(LineSequence){from, NEAR, 0} : sequence, address);
  table->latest_row = row - rows;
  return row;
}

GArray *line_table_addresses(LineTable *table, Id file, uint32_t line) {
  GArray *addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  for (guint i = 0; load_rows(table) && i < table->rows.rows->len; i++) {
    const LineRow *row = &g_array_index(table->rows.rows, LineRow, i);
    if (row->line == line && line_table_file(table, row->file) == file &&
        find_sequence(table, row->address))
      g_array_append_val(addresses, row->address);
  }
  return addresses;
}

/* A function's sequence opens at its brace, which is on the line of its name or soon after. */
uint32_t line_table_folded_line(LineTable *table, uint64_t address, Id file, uint32_t line) {
  enum { LONGEST_HEADING = 16 };
  const LineSequence *best = NULL;
  for (guint i = 0; load_rows(table) && i < table->rows.sequences->len; i++) {
    const LineSequence *sequence = sequence_at(table, i);
    const LineRow *first = first_row(table, sequence);
    if (address >= first->address && address < sequence->end &&
        first->line - line <= LONGEST_HEADING && line_table_file(table, first->file) == file &&
        (!best || first->line < first_row(table, best)->line))
      best = sequence;
  }
  const LineRow *row = best ? line_rows_find(&table->rows, best, address) : NULL;
  return row && row->line >= line && line_table_file(table, row->file) == file ? row->line : 0;
}

const LineRow *line_table_opening_row(LineTable *table, uint64_t address) {
  const LineSequence *sequence = find_sequence(table, address);
  if (!sequence)
    return NULL;
  const LineRow *row = line_rows_find(&table->rows, sequence, address);
  while (row > first_row(table, sequence) && row[-1].address == row->address)
    row--;
  return row;
}

void line_table_add_ranges(LineTable *table, RangeMap *map, uint32_t value) {
  if (load_rows(table))
    add_sequences(table, map, &value);
}

bool line_table_choose_files(LineTable *table, const SymbolOptions *options) {
  bool has_chosen = false;
  for (guint i = 0; i < table->file_count; i++) {
    g_autofree char *path = file_path(table, i);
    table->files[i].is_chosen = path && options->wants_code_lines(path, options->data);
    has_chosen |= table->files[i].is_chosen;
  }
  return has_chosen;
}

/* Marks the lines of some rows that are all of one file. */
static void mark_run(LineTable *table, const LineRow *first, const LineRow *end) {
  if (first->file >= table->file_count || !table->files[first->file].is_chosen)
    return;
  uint32_t *line =
      source_files_add_lines(table->owner->files, line_table_file(table, first->file), end - first);
  while (first < end)
    *line++ = first++->line;
}

void line_table_mark_line(LineTable *table, uint64_t file, uint32_t line) {
  LineRow row = {.file = MIN(file, UINT32_MAX), .line = line};
  if (line > 0)
    mark_run(table, &row, &row + 1);
}

void line_table_mark_rows(LineTable *table) {
  if (!load_rows(table))
    return;
  for (guint i = 0; i < table->rows.sequences->len; i++) {
    const LineSequence *sequence = sequence_at(table, i);
    const LineRow *row = first_row(table, sequence), *end = row + sequence->row_count;
    while (row < end) {
      const LineRow *first = row++;
      while (first->line > 0 && row < end && row->file == first->file && row->line > 0)
        row++;
      if (first->line > 0)
        mark_run(table, first, row);
    }
  }
  drop_rows(table);
}
