/* Linkers lay stubs out in many ways, but each stub jumps through a slot of the global offset
 * table, and that slot's relocation names the function. */
#include "symbol/plt.h"

#include "base/intern.h"
#include "symbol/symbol.h"

enum { USUAL_STUB_SIZE = 16, SHORT_STUB_SIZE = 8 };

typedef struct {
  GHashTable *slots; /* address to function name */
  GArray *symbols;
} Stubs;

static bool fills_slot(const ElfFile *file, const GElf_Rela *relocation) {
  uint32_t type = GELF_R_TYPE(relocation->r_info);
  return file->header.e_machine == EM_X86_64
             ? type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT
             : type == R_AARCH64_JUMP_SLOT;
}

static void read_slots(const ElfFile *file, const char *section_name, GHashTable *slots) {
  Elf_Scn *section = elf_section_named(file->elf, section_name);
  GElf_Shdr header, table_header;
  if (!gelf_getshdr(section, &header))
    return;
  Elf_Scn *table = elf_getscn(file->elf, header.sh_link);
  if (!gelf_getshdr(table, &table_header))
    return;
  Elf_Data *relocations = elf_getdata(section, NULL), *entries = elf_getdata(table, NULL);
  GElf_Rela relocation;
  GElf_Sym entry;
  for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
    if (fills_slot(file, &relocation) &&
        gelf_getsym(entries, (int)GELF_R_SYM(relocation.r_info), &entry))
      g_hash_table_insert(slots, GSIZE_TO_POINTER(relocation.r_offset),
                          elf_strptr(file->elf, table_header.sh_link, entry.st_name));
}

GHashTable *plt_read_slots(const ElfFile *file) {
  GHashTable *slots = g_hash_table_new(NULL, NULL);
  read_slots(file, ".rela.plt", slots);
  read_slots(file, ".rela.dyn", slots);
  return slots;
}

static void add_stub(Stubs *stubs, uint64_t slot, uint64_t start, uint64_t size) {
  const char *function = g_hash_table_lookup(stubs->slots, GSIZE_TO_POINTER(slot));
  if (!function || !*function)
    return;
  g_autofree char *name = g_strconcat(function, PLT_SUFFIX, NULL);
  Symbol symbol = {intern(name), start, start + size, .is_sized = true, .is_stub = true};
  g_array_append_val(stubs->symbols, symbol);
}

static uint32_t word_at(const uint8_t *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return GUINT32_FROM_LE(word);
}

/* jmp *slot(%rip) */
static void scan_x86_64(Stubs *stubs, const GElf_Shdr *header, DwarfCursor code) {
  enum { JUMP_SIZE = 6 };
  uint64_t size = header->sh_entsize == SHORT_STUB_SIZE ? SHORT_STUB_SIZE : USUAL_STUB_SIZE;
  for (size_t at = 0; at + JUMP_SIZE <= code.left; at++)
    if (code.next[at] == 0xff && code.next[at + 1] == 0x25)
      add_stub(stubs, header->sh_addr + at + JUMP_SIZE + (int32_t)word_at(code.next + at + 2),
               header->sh_addr + at - at % size, size);
}

/* adrp x16, slot; ldr x17, [x16, :lo12:slot] */
static void scan_aarch64(Stubs *stubs, const GElf_Shdr *header, DwarfCursor code) {
  for (size_t at = 0; at + USUAL_STUB_SIZE <= code.left; at += 4) {
    uint32_t adrp = word_at(code.next + at), ldr = word_at(code.next + at + 4);
    if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
      continue;
    uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), sign = 1 << 20;
    uint64_t address = header->sh_addr + at;
    uint64_t page = (address >> 12) + (pages ^ sign) - sign;
    add_stub(stubs, (page << 12) + (ldr >> 10 & 0xfff) * 8, address, USUAL_STUB_SIZE);
  }
}

void plt_add_symbols(const ElfFile *file, GArray *symbols) {
  static const char *const stub_sections[] = {".plt", ".plt.sec", ".plt.got"};
  if (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_AARCH64)
    return;
  g_autoptr(GHashTable) slots = plt_read_slots(file);
  Stubs stubs = {slots, symbols};
  for (size_t i = 0; i < G_N_ELEMENTS(stub_sections); i++) {
    Elf_Scn *section = elf_section_named(file->elf, stub_sections[i]);
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
      continue;
    if (file->header.e_machine == EM_X86_64)
      scan_x86_64(&stubs, &header, elf_section_bytes(file->elf, section));
    else
      scan_aarch64(&stubs, &header, elf_section_bytes(file->elf, section));
  }
}
