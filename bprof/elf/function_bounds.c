#include "elf/function_bounds.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { FORMAT_BITS = 0x0f, BASE_BITS = 0xf0 };

typedef struct {
  uint64_t start, end;
} Bounds;

struct FunctionBounds {
  const ElfFile *file;
  GArray *all;   /* Bounds */
  RangeMap *map; /* NULL until the first search */
};

FunctionBounds *function_bounds_new(const ElfFile *file) {
  FunctionBounds *bounds = g_new(FunctionBounds, 1);
  *bounds = (FunctionBounds){.file = file, .all = g_array_new(FALSE, FALSE, sizeof(Bounds))};
  return bounds;
}

void function_bounds_free(FunctionBounds *bounds) {
  g_clear_pointer(&bounds->map, range_map_free);
  g_array_unref(bounds->all);
  g_free(bounds);
}

static DwarfCursor cursor_over(const ElfFile *file, const uint8_t *bytes, size_t size) {
  return (DwarfCursor){bytes, size, .is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB};
}

static uint64_t read_encoded(const ElfFile *file, DwarfCursor *cursor, uint8_t encoding) {
  switch (encoding & FORMAT_BITS) {
  case DW_EH_PE_absptr:
    return dwarf_cursor_number(cursor, file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4);
  case DW_EH_PE_udata4:
    return dwarf_cursor_number(cursor, 4);
  case DW_EH_PE_sdata4:
    return (int32_t)dwarf_cursor_number(cursor, 4);
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8:
    return dwarf_cursor_number(cursor, 8);
  default:
    cursor->has_failed = true;
    return 0;
  }
}

/* A common entry says how the entries that refer to it encode their addresses. Each letter of its
 * augmentation string announces one item of its augmentation data. */
static uint8_t address_encoding(const ElfFile *file, const Dwarf_CIE *common) {
  DwarfCursor data = cursor_over(file, common->augmentation_data, common->augmentation_data_size);
  for (const char *letter = common->augmentation; *letter; letter++) {
    if (*letter == 'R')
      return dwarf_cursor_number(&data, 1);
    if (*letter == 'P')
      read_encoded(file, &data, dwarf_cursor_number(&data, 1));
    else if (*letter == 'L')
      dwarf_cursor_number(&data, 1);
  }
  return DW_EH_PE_absptr;
}

/* `place` is the address at which the entry's first field is loaded. */
static void add_function(FunctionBounds *bounds, const Dwarf_FDE *entry, uint8_t encoding,
                         uint64_t place) {
  DwarfCursor fields = cursor_over(bounds->file, entry->start, entry->end - entry->start);
  Bounds function = {.start = read_encoded(bounds->file, &fields, encoding)};
  if ((encoding & BASE_BITS) == DW_EH_PE_pcrel)
    function.start += place;
  else if (encoding & BASE_BITS)
    return;
  function.end = function.start + read_encoded(bounds->file, &fields, encoding);
  if (fields.has_failed || !elf_file_holds_code(bounds->file, function.start))
    return;
  range_map_add(bounds->map, function.start, function.end, bounds->all->len);
  g_array_append_val(bounds->all, function);
}

/* Not by the index in .eh_frame_hdr, which holds no sizes and which static programs lack. */
static void read_functions(FunctionBounds *bounds) {
  const ElfFile *file = bounds->file;
  bounds->map = range_map_new();
  Elf_Scn *section = elf_section_named(file->elf, ".eh_frame");
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Shdr header;
  if (!data || !data->d_buf || !gelf_getshdr(section, &header))
    return;
  g_autoptr(GHashTable) encodings = g_hash_table_new(NULL, NULL); /* by a common entry's offset */
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0, next;
       dwarf_next_cfi(file->header.e_ident, data, true, offset, &next, &entry) == 0;
       offset = next) {
    void *encoding;
    if (dwarf_cfi_cie_p(&entry))
      g_hash_table_insert(encodings, GSIZE_TO_POINTER(offset),
                          GUINT_TO_POINTER(address_encoding(file, &entry.cie)));
    else if (g_hash_table_lookup_extended(encodings, GSIZE_TO_POINTER(entry.fde.CIE_pointer), NULL,
                                          &encoding))
      add_function(bounds, &entry.fde, GPOINTER_TO_UINT(encoding),
                   header.sh_addr + (entry.fde.start - (const uint8_t *)data->d_buf));
  }
}

bool function_bounds_at(FunctionBounds *bounds, uint64_t address, uint64_t *start, uint64_t *end) {
  if (!bounds->map)
    read_functions(bounds);
  uint32_t index;
  if (!range_map_find(bounds->map, address, &index))
    return false;
  *start = g_array_index(bounds->all, Bounds, index).start;
  *end = g_array_index(bounds->all, Bounds, index).end;
  return true;
}
