#include "read/gmon_fit.h"

#include <elf.h>
#include <glib.h>

/* glibc rounds the end up to a whole bin. */
enum { END_SLACK = 4 };

typedef struct {
  const char *bytes;
  size_t size;
} Image;

typedef struct {
  uint64_t start, section_end, segment_end;
} Code;

static bool copy_entry(const Image *image, uint64_t table, size_t index, void *entry, size_t size) {
  if (table > image->size || (image->size - table) / size <= index)
    return false;
  memcpy(entry, image->bytes + table + index * size, size);
  return true;
}

static Code find_code(const Image *image, const Elf64_Ehdr *header) {
  Code code = {.start = UINT64_MAX};
  Elf64_Shdr section;
  for (size_t i = 0;
       i < header->e_shnum && copy_entry(image, header->e_shoff, i, &section, sizeof section); i++)
    if (section.sh_flags & SHF_EXECINSTR) {
      code.start = MIN(code.start, section.sh_addr);
      code.section_end = MAX(code.section_end, section.sh_addr + section.sh_size);
    }
  Elf64_Phdr segment;
  for (size_t i = 0;
       i < header->e_phnum && copy_entry(image, header->e_phoff, i, &segment, sizeof segment); i++)
    if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
      code.segment_end = MAX(code.segment_end, segment.p_vaddr + segment.p_memsz);
  return code;
}

bool histogram_fits_program(uint64_t low, uint64_t high, const Module *program) {
  bool is_native = program->pointer_size == sizeof(Elf64_Addr) &&
                   program->is_big_endian == (G_BYTE_ORDER == G_BIG_ENDIAN);
  g_autoptr(GMappedFile) file = is_native ? g_mapped_file_new(program->path, FALSE, NULL) : NULL;
  if (!file)
    return true;
  Image image = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
  Elf64_Ehdr header;
  if (!copy_entry(&image, 0, 0, &header, sizeof header))
    return true;
  Code code = find_code(&image, &header);
  if (code.section_end == 0)
    return true;
  /* A program that calls monstartup itself may cover just a part of its code. */
  if (low > code.start && high < code.segment_end + END_SLACK)
    return true;
  /* Linkers differ on which of the two they call etext. */
  return high - code.section_end < END_SLACK || high - code.segment_end < END_SLACK;
}
