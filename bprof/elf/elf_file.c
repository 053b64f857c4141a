#include "elf/elf_file.h"

#include "base/errors.h"
#include "base/intern.h"
#include "base/modification_time.h"
#include "bmon_format.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const char *intern_hex(const void *bytes, size_t size) {
  g_autoptr(GString) hex = g_string_new(NULL);
  for (size_t i = 0; i < size; i++)
    g_string_append_printf(hex, "%02x", ((const uint8_t *)bytes)[i]);
  return intern(hex->str);
}

/* Steps *index through the loaded segments whose flags under `mask` are `flags`. */
static bool next_segment(const ElfFile *file, int *index, uint32_t mask, uint32_t flags,
                         GElf_Phdr *segment) {
  while (gelf_getphdr(file->elf, (*index)++, segment))
    if (segment->p_type == PT_LOAD && (segment->p_flags & mask) == flags)
      return true;
  return false;
}

static RangeMap *map_code(const ElfFile *file) {
  RangeMap *code = range_map_new();
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
      range_map_add(code, header.sh_addr, header.sh_addr + header.sh_size, 0);
  if (elf_nextscn(file->elf, NULL))
    return code;
  /* Address 0 is where linkers put discarded code, and never more than the ELF header. */
  GElf_Phdr segment;
  for (int i = 0; next_segment(file, &i, PF_X, PF_X, &segment);)
    range_map_add(code, MAX(segment.p_vaddr, file->header.e_ehsize),
                  segment.p_vaddr + segment.p_memsz, 0);
  return code;
}

typedef struct {
  uint64_t address, size;
  DwarfCursor bytes;
} LoadedPart;

static void add_loaded_part(const ElfFile *file, uint64_t address, uint64_t offset, uint64_t size) {
  DwarfCursor whole = {.is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB};
  whole.next = (const uint8_t *)elf_rawfile(file->elf, &whole.left);
  dwarf_cursor_bytes(&whole, offset);
  LoadedPart part = {address, size, dwarf_cursor_part(&whole, size)};
  g_array_append_val(file->loaded, part);
}

static void list_loaded_parts(ElfFile *file) {
  file->loaded = g_array_new(FALSE, FALSE, sizeof(LoadedPart));
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
        header.sh_type != SHT_NOBITS)
      add_loaded_part(file, header.sh_addr, header.sh_offset, header.sh_size);
  /* A debug file's segments may describe bytes that it lacks, so they are only a last resort. */
  GElf_Phdr segment;
  for (int i = 0; !elf_nextscn(file->elf, NULL) && next_segment(file, &i, 0, 0, &segment);)
    add_loaded_part(file, segment.p_vaddr, segment.p_offset, segment.p_filesz);
}

static bool open_regular(ElfFile *file, GError **error) {
  struct stat status;
  if (stat(file->path, &status) != 0)
    return fail(error, "cannot read %s: %s", file->path, g_strerror(errno));
  if (!S_ISREG(status.st_mode))
    return fail(error, "%s is %s, not an executable", file->path,
                S_ISDIR(status.st_mode) ? "a directory" : "a device or pipe");
  /* The files of /proc, some of which make a reader wait, have no size either. */
  if (status.st_size == 0)
    return fail(error, "%s is empty, not an executable; build it again", file->path);
  file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
    return fail(error, "cannot read %s: %s", file->path, g_strerror(errno));
  file->size = status.st_size;
  file->mtime_ns = modification_ns(&status);
  return true;
}

static bool read_header(ElfFile *file, GError **error) {
  elf_version(EV_CURRENT);
  file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
  const GElf_Ehdr *header = gelf_getehdr(file->elf, &file->header);
  if (!header)
    return fail(error, "%s is not an ELF executable; name the compiled program", file->path);
  if (header->e_shoff > file->size ||
      (uint64_t)header->e_shnum * header->e_shentsize > file->size - header->e_shoff)
    return fail(error, "%s is cut short; build or copy it again", file->path);
  return true;
}

ElfFile *elf_file_open(const char *path, GError **error) {
  g_autoptr(ElfFile) file = g_new(ElfFile, 1);
  *file = (ElfFile){.path = g_strdup(path), .descriptor = -1};
  if (!open_regular(file, error) || !read_header(file, error))
    return NULL;
  const void *build_id;
  ssize_t size = dwelf_elf_gnu_build_id(file->elf, &build_id);
  file->build_id = size > 0 ? intern_hex(build_id, size) : NULL;
  file->code = map_code(file);
  list_loaded_parts(file);
  return g_steal_pointer(&file);
}

void elf_file_free(ElfFile *file) {
  g_clear_pointer(&file->code, range_map_free);
  g_clear_pointer(&file->loaded, g_array_unref);
  elf_end(file->elf);
  if (file->descriptor >= 0)
    close(file->descriptor);
  g_free(file->path);
  g_free(file);
}

static uint64_t hash_code(const ElfFile *file) {
  size_t size;
  const unsigned char *bytes = (const unsigned char *)elf_rawfile(file->elf, &size);
  uint64_t hash = BMON_HASH_SEED, allowance = BMON_HASH_LIMIT;
  GElf_Phdr segment;
  for (int i = 0; next_segment(file, &i, PF_R | PF_W, PF_R, &segment);) {
    if (!bytes || segment.p_offset > size ||
        segment.p_filesz > MIN(allowance, size - segment.p_offset))
      return 0;
    allowance -= segment.p_filesz;
    hash = bmon_hash_bytes(hash, bytes + segment.p_offset, segment.p_filesz);
  }
  return hash;
}

Module elf_file_describe(const ElfFile *file) {
  return (Module){
      .path = intern(file->path),
      .build_id = file->build_id,
      .file_size = file->size,
      .mtime_ns = file->mtime_ns,
      .code_hash = file->build_id ? 0 : hash_code(file),
      .pointer_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
      .is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB,
  };
}

bool elf_file_is_unchanged(const ElfFile *file) {
  struct stat status;
  return fstat(file->descriptor, &status) == 0 && (uint64_t)status.st_size == file->size &&
         modification_ns(&status) == file->mtime_ns;
}

bool elf_file_is_go(const ElfFile *file) {
  return elf_section_named(file->elf, ".go.buildinfo") ||
         elf_section_named(file->elf, ".note.go.buildid");
}

bool elf_file_code_address(const ElfFile *file, uint64_t offset, uint64_t *address) {
  GElf_Phdr segment;
  for (int i = 0; next_segment(file, &i, PF_X, PF_X, &segment);) {
    if (offset >= segment.p_offset && offset - segment.p_offset < segment.p_filesz) {
      *address = offset - segment.p_offset + segment.p_vaddr;
      return true;
    }
  }
  return false;
}

DwarfCursor elf_file_bytes(const ElfFile *file, uint64_t address) {
  for (guint i = 0; i < file->loaded->len; i++) {
    const LoadedPart *part = &g_array_index(file->loaded, LoadedPart, i);
    if (address - part->address < part->size) {
      DwarfCursor bytes = part->bytes;
      dwarf_cursor_bytes(&bytes, address - part->address);
      return bytes;
    }
  }
  return (DwarfCursor){0};
}

CodeBounds elf_file_code_bounds(const ElfFile *file) {
  CodeBounds bounds = {.start = UINT64_MAX};
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
    if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR)) {
      bounds.start = MIN(bounds.start, header.sh_addr);
      bounds.section_end = MAX(bounds.section_end, header.sh_addr + header.sh_size);
    }
  }
  GElf_Phdr segment;
  for (int i = 0; next_segment(file, &i, PF_X, PF_X, &segment);)
    bounds.segment_end = MAX(bounds.segment_end, segment.p_vaddr + segment.p_memsz);
  return bounds;
}

void elf_file_add_function_starts(const ElfFile *file, GHashTable *starts) {
  Elf_Data *table = elf_getdata(elf_section_named(file->elf, ".symtab"), NULL);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(table, i, &symbol); i++)
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
      g_hash_table_add(starts, GSIZE_TO_POINTER(symbol.st_value));
}

void elf_section_hide(Elf_Scn *section) {
  GElf_Shdr header;
  if (!gelf_getshdr(section, &header))
    return;
  header.sh_type = SHT_NOBITS;
  gelf_update_shdr(section, &header);
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header) {
  size_t names;
  const char *name =
      elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
  return name ? name : "";
}

Elf_Scn *elf_section_named(Elf *elf, const char *name) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
      continue;
    const char *found = elf_section_name(elf, &header);
    if (g_str_equal(found, name) ||
        (g_str_has_prefix(found, ".zdebug_") && g_str_equal(found + 2, name + 1)))
      return section;
  }
  return NULL;
}

DwarfCursor elf_section_bytes(Elf *elf, Elf_Scn *section) {
  const Elf_Data *data = elf_getdata(section, NULL);
  if (!data || !data->d_buf)
    return (DwarfCursor){0};
  bool is_big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;
  return (DwarfCursor){.next = data->d_buf, .left = data->d_size, .is_big_endian = is_big_endian};
}
