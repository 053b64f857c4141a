#include "read/gmon_code.h"

#include <elf.h>

struct GmonCode {
  uint64_t start, section_end, segment_end; /* the ends are 0 if unknown */
  GHashTable *function_starts;
};

static bool copy_entry(GMappedFile *file, uint64_t table, size_t index, void *entry, size_t size) {
  size_t length = g_mapped_file_get_length(file);
  if (table > length || (length - table) / size <= index)
    return false;
  memcpy(entry, g_mapped_file_get_contents(file) + table + index * size, size);
  return true;
}

#define COPY_ENTRY(file, table, index, entry) copy_entry(file, table, index, entry, sizeof *(entry))

static void read_symbols(GmonCode *code, GMappedFile *file, const Elf64_Shdr *table) {
  Elf64_Sym symbol;
  size_t count = table->sh_size / sizeof symbol;
  for (size_t i = 0; i < count && COPY_ENTRY(file, table->sh_offset, i, &symbol); i++)
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
      g_hash_table_add(code->function_starts, GSIZE_TO_POINTER(symbol.st_value));
}

static void read_tables(GmonCode *code, GMappedFile *file, const Elf64_Ehdr *header) {
  Elf64_Shdr section;
  for (size_t i = 0; i < header->e_shnum && COPY_ENTRY(file, header->e_shoff, i, &section); i++) {
    if (section.sh_type == SHT_SYMTAB)
      read_symbols(code, file, &section);
    if (section.sh_flags & SHF_EXECINSTR) {
      code->start = MIN(code->start, section.sh_addr);
      code->section_end = MAX(code->section_end, section.sh_addr + section.sh_size);
    }
  }
  Elf64_Phdr segment;
  for (size_t i = 0; i < header->e_phnum && COPY_ENTRY(file, header->e_phoff, i, &segment); i++)
    if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
      code->segment_end = MAX(code->segment_end, segment.p_vaddr + segment.p_memsz);
}

GmonCode *gmon_code_read(const Module *program) {
  GmonCode *code = g_new(GmonCode, 1);
  *code = (GmonCode){.start = UINT64_MAX, .function_starts = g_hash_table_new(NULL, NULL)};
  bool is_native = program->pointer_size == sizeof(Elf64_Addr) &&
                   program->is_big_endian == (G_BYTE_ORDER == G_BIG_ENDIAN);
  g_autoptr(GMappedFile) file = is_native ? g_mapped_file_new(program->path, FALSE, NULL) : NULL;
  Elf64_Ehdr header;
  if (file && COPY_ENTRY(file, 0, 0, &header))
    read_tables(code, file, &header);
  return code;
}

void gmon_code_free(GmonCode *code) {
  g_hash_table_unref(code->function_starts);
  g_free(code);
}

bool gmon_code_fits(const GmonCode *code, uint64_t low, uint64_t high) {
  /* glibc rounds the end up to a whole bin. */
  enum { SLACK = 4 };
  /* A program that calls monstartup itself may cover just a part of its code. */
  if (code->section_end == 0 || (low > code->start && high < code->segment_end + SLACK))
    return true;
  /* Linkers differ on which of the two they call etext. */
  return high - code->section_end < SLACK || high - code->segment_end < SLACK;
}

bool gmon_code_is_one_function(const GmonCode *code, uint64_t first, uint64_t last) {
  for (uint64_t address = last; address > first; address--)
    if (g_hash_table_contains(code->function_starts, GSIZE_TO_POINTER(address)))
      return false;
  return g_hash_table_size(code->function_starts) > 0;
}
