#include "read/gmon_code.h"

#include "elf/elf_file.h"

struct GmonCode {
  CodeBounds bounds;
  GHashTable *function_starts;
};

GmonCode *gmon_code_read(const Module *program) {
  GmonCode *code = g_new(GmonCode, 1);
  *code = (GmonCode){.function_starts = g_hash_table_new(NULL, NULL)};
  g_autoptr(ElfFile) file = elf_file_open(program->path, NULL);
  if (file) {
    code->bounds = elf_file_code_bounds(file);
    elf_file_add_function_starts(file, code->function_starts);
  }
  return code;
}

void gmon_code_free(GmonCode *code) {
  g_hash_table_unref(code->function_starts);
  g_free(code);
}

bool gmon_code_fits(const GmonCode *code, uint64_t low, uint64_t high) {
  /* glibc rounds the end up to a whole bin. */
  enum { SLACK = 4 };
  const CodeBounds *bounds = &code->bounds;
  /* A program that calls monstartup itself may cover just a part of its code. */
  if (bounds->section_end == 0 || (low > bounds->start && high < bounds->segment_end + SLACK))
    return true;
  /* Linkers differ on which of the two they call etext. */
  return high - bounds->section_end < SLACK || high - bounds->segment_end < SLACK;
}

bool gmon_code_is_one_function(const GmonCode *code, uint64_t first, uint64_t last) {
  for (uint64_t address = last; address > first; address--)
    if (g_hash_table_contains(code->function_starts, GSIZE_TO_POINTER(address)))
      return false;
  return g_hash_table_size(code->function_starts) > 0;
}
