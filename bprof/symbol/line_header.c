/* The header of a line program: its parameters, directories and files. */
#include "symbol/line_program.h"

#include <dwarf.h>

typedef struct {
  DwarfCursor cursor;
  const LineSections *sections;
  size_t offset_size;
} Header;

typedef struct {
  uint64_t number;
  const char *text;
  const uint8_t *digest;
} FormValue;

static FormValue string_at(DwarfCursor section, uint64_t offset) {
  dwarf_cursor_bytes(&section, offset);
  return (FormValue){.text = dwarf_cursor_string(&section)};
}

static FormValue read_form(Header *header, uint64_t form) {
  DwarfCursor *cursor = &header->cursor;
  switch (form) {
  case DW_FORM_string:
    return (FormValue){.text = dwarf_cursor_string(cursor)};
  case DW_FORM_line_strp:
    return string_at(header->sections->line_strings,
                     dwarf_cursor_number(cursor, header->offset_size));
  case DW_FORM_strp:
    return string_at(header->sections->strings, dwarf_cursor_number(cursor, header->offset_size));
  case DW_FORM_udata:
    return (FormValue){.number = dwarf_cursor_uleb(cursor)};
  case DW_FORM_data1:
    return (FormValue){.number = dwarf_cursor_number(cursor, 1)};
  case DW_FORM_data2:
    return (FormValue){.number = dwarf_cursor_number(cursor, 2)};
  case DW_FORM_data4:
    return (FormValue){.number = dwarf_cursor_number(cursor, 4)};
  case DW_FORM_data8:
    return (FormValue){.number = dwarf_cursor_number(cursor, 8)};
  case DW_FORM_data16:
    return (FormValue){.digest = dwarf_cursor_bytes(cursor, MD5_SIZE)};
  case DW_FORM_block:
    dwarf_cursor_bytes(cursor, dwarf_cursor_uleb(cursor));
    return (FormValue){0};
  default:
    cursor->has_failed = true;
    return (FormValue){0};
  }
}

static LineFile read_entry(Header *header, DwarfCursor formats, unsigned format_count) {
  static const uint8_t no_md5[MD5_SIZE];
  LineFile entry = {0};
  for (unsigned i = 0; i < format_count; i++) {
    uint64_t content = dwarf_cursor_uleb(&formats);
    FormValue value = read_form(header, dwarf_cursor_uleb(&formats));
    if (content == DW_LNCT_path)
      entry.name = value.text;
    else if (content == DW_LNCT_directory_index)
      entry.directory = value.number;
    else if (content == DW_LNCT_MD5 && value.digest && memcmp(value.digest, no_md5, MD5_SIZE) != 0)
      entry.md5 = value.digest;
  }
  return entry;
}

/* DWARF 5 describes the fields of a table ahead of its entries. */
static void read_described_table(Header *header, GArray *entries) {
  DwarfCursor *cursor = &header->cursor;
  unsigned format_count = dwarf_cursor_number(cursor, 1);
  DwarfCursor formats = *cursor;
  for (unsigned i = 0; i < 2 * format_count; i++)
    dwarf_cursor_uleb(cursor);
  uint64_t count = dwarf_cursor_uleb(cursor);
  if (count > 0 && format_count == 0)
    cursor->has_failed = true;
  for (uint64_t i = 0; i < count && !cursor->has_failed; i++) {
    LineFile entry = read_entry(header, formats, format_count);
    g_array_append_val(entries, entry);
  }
}

static void read_tables_v5(Header *header, LineProgram *program) {
  g_autoptr(GArray) directories = g_array_new(FALSE, FALSE, sizeof(LineFile));
  read_described_table(header, directories);
  for (guint i = 0; i < directories->len; i++)
    g_ptr_array_add(program->directories, (char *)g_array_index(directories, LineFile, i).name);
  read_described_table(header, program->files);
}

/* Before DWARF 5, both tables count from 1 and end with an empty name. */
static void read_tables_v2(DwarfCursor *cursor, LineProgram *program) {
  g_ptr_array_add(program->directories, NULL);
  g_array_set_size(program->files, 1);
  const char *name;
  while ((name = dwarf_cursor_string(cursor)) && *name)
    g_ptr_array_add(program->directories, (char *)name);
  while ((name = dwarf_cursor_string(cursor)) && *name) {
    LineFile file = {.name = name, .directory = dwarf_cursor_uleb(cursor)};
    dwarf_cursor_uleb(cursor); /* time */
    dwarf_cursor_uleb(cursor); /* size */
    g_array_append_val(program->files, file);
  }
}

static bool read_parameters(DwarfCursor *cursor, LineProgram *program) {
  program->instruction_size = dwarf_cursor_number(cursor, 1);
  if (program->version >= 4)
    dwarf_cursor_bytes(cursor, 1); /* operations in an instruction: 1 on all but VLIW machines */
  program->begins_as_statement = dwarf_cursor_number(cursor, 1);
  program->line_base = (int8_t)dwarf_cursor_number(cursor, 1);
  program->line_range = dwarf_cursor_number(cursor, 1);
  program->opcode_base = dwarf_cursor_number(cursor, 1);
  if (program->line_range == 0 || program->opcode_base == 0)
    return false;
  program->operand_counts = dwarf_cursor_bytes(cursor, program->opcode_base - 1);
  return !cursor->has_failed;
}

static bool read_header(const LineSections *sections, uint64_t offset, LineProgram *program) {
  DwarfCursor section = sections->line;
  dwarf_cursor_bytes(&section, offset);
  Header header = {.sections = sections, .offset_size = 4};
  uint64_t length = dwarf_cursor_number(&section, 4);
  if (length == DWARF3_LENGTH_64_BIT) {
    header.offset_size = 8;
    length = dwarf_cursor_number(&section, 8);
  }
  DwarfCursor unit = dwarf_cursor_part(&section, length);
  program->version = dwarf_cursor_number(&unit, 2);
  if (program->version < 2 || program->version > 5)
    return false;
  if (program->version == 5)
    dwarf_cursor_bytes(&unit, 2); /* the sizes of an address and of a segment selector */
  header.cursor = dwarf_cursor_part(&unit, dwarf_cursor_number(&unit, header.offset_size));
  program->opcodes = unit;
  if (!read_parameters(&header.cursor, program))
    return false;
  if (program->version == 5)
    read_tables_v5(&header, program);
  else
    read_tables_v2(&header.cursor, program);
  return !header.cursor.has_failed;
}

LineProgram *line_program_open(const LineSections *sections, uint64_t offset) {
  g_autoptr(LineProgram) program = g_new0(LineProgram, 1);
  program->directories = g_ptr_array_new();
  program->files = g_array_new(FALSE, TRUE, sizeof(LineFile));
  return read_header(sections, offset, program) ? g_steal_pointer(&program) : NULL;
}

void line_program_free(LineProgram *program) {
  g_ptr_array_unref(program->directories);
  g_array_unref(program->files);
  g_free(program);
}

static const char *directory_at(const LineProgram *program, uint64_t index) {
  const char *name = index < program->directories->len ? program->directories->pdata[index] : NULL;
  return name ? name : "";
}

char *line_program_path(const LineProgram *program, uint64_t file, const char *unit_directory) {
  if (file >= program->files->len)
    return NULL;
  const LineFile *entry = &g_array_index(program->files, LineFile, file);
  if (!entry->name || !*entry->name || entry->directory >= program->directories->len)
    return NULL;
  if (g_path_is_absolute(entry->name))
    return g_strdup(entry->name);
  const char *directory = directory_at(program, entry->directory);
  const char *base = unit_directory ? unit_directory : directory_at(program, 0);
  /* Directory 0 repeats the unit's own, which may be relative. */
  if (g_path_is_absolute(directory) || (entry->directory == 0 && g_str_equal(directory, base)))
    base = "";
  return g_build_filename(base, directory, entry->name, NULL);
}
