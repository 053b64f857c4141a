#include "symbol/openmp.h"

/* Regions nest, and a task takes several functions to reach. */
enum { MAX_NESTING = 16 };

bool is_ownerless_region(const char *name) {
  return name &&
         (g_str_has_prefix(name, ".omp_outlined.") || g_str_has_prefix(name, ".omp_task_entry."));
}

/* Whether these four bytes are the operand of an x86-64 instruction that names `target`: a call, a
 * jump, a lea, or a move of a constant. */
static bool is_reference(const uint8_t *operand, uint64_t address, uint64_t target) {
  enum { CALL = 0xe8, JUMP = 0xe9, RIP_MASK = 0xc7, RIP = 0x05, MOVE_MASK = 0xf8, MOVE = 0xb8 };
  int32_t value;
  memcpy(&value, operand, sizeof value);
  uint8_t before = operand[-1];
  if (before == CALL || before == JUMP || (before & RIP_MASK) == RIP)
    return address + sizeof value + value == target;
  return (before & MOVE_MASK) == MOVE && (uint64_t)value == target;
}

/* The nearest place that names a region, or 0. clang puts a region just behind its function, unless
 * that was inlined. */
static uint64_t find_reference(const ElfFile *file, uint64_t region) {
  GElf_Shdr text;
  if (file->header.e_machine != EM_X86_64 ||
      !gelf_getshdr(elf_section_named(file->elf, ".text"), &text))
    return 0;
  DwarfCursor code = elf_file_bytes(file, text.sh_addr);
  uint64_t middle = region - text.sh_addr;
  for (uint64_t distance = 1; middle < code.left && distance < code.left; distance++) {
    const uint64_t places[] = {middle - distance, middle + distance};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
      if (places[i] > 0 && places[i] < code.left && code.left - places[i] >= sizeof(int32_t) &&
          is_reference(code.next + places[i], text.sh_addr + places[i], region))
        return text.sh_addr + places[i];
  }
  return 0;
}

const Symbol *region_owner_symbol(Symbols *symbols, const ElfFile *code, const Symbol *region) {
  for (int i = 0; region && i < MAX_NESTING; i++) {
    if (!is_ownerless_region(region->name))
      return region;
    region = symbols_at(symbols, find_reference(code, region->start));
  }
  return NULL;
}

static bool is_region(Scope *scope) {
  return is_ownerless_region(dwarf_diename(&scope->die)) ||
         is_ownerless_region(die_linkage_name(&scope->die));
}

static bool is_same_origin(const Scope *a, const Scope *b) {
  return die_origin(a->die).addr == die_origin(b->die).addr;
}

/* The function with code on the line of the region's pragma. Where there are several, as the
 * instances of a template, it is the one of them that `referrer` is. */
static Scope *owner_of_pragma(const Scopes *scopes, LineTable *table, Scope *region,
                              Scope *referrer) {
  g_autoptr(GArray) addresses =
      line_table_addresses(table, line_table_file(table, die_number(&region->die, DW_AT_decl_file)),
                           die_number(&region->die, DW_AT_decl_line));
  Scope *owner = NULL;
  bool is_sole = true;
  for (guint i = 0; i < addresses->len; i++) {
    Scope *scope = scopes_at(scopes, g_array_index(addresses, uint64_t, i));
    if (!scope || is_region(scope))
      continue;
    if (referrer && is_same_origin(scope, referrer))
      return scope;
    is_sole &= !owner || is_same_origin(scope, owner);
    owner = scope;
  }
  return is_sole ? owner : NULL;
}

Scope *region_owner(const Scopes *scopes, LineTable *table, const ElfFile *code, Scope *region) {
  Dwarf_Addr entry;
  for (int i = 0; region && i < MAX_NESTING; i++) {
    if (!is_region(region))
      return region;
    if (region->caller != NO_SCOPE) {
      region = scopes_get(scopes, region->caller);
      continue;
    }
    Scope *referrer = dwarf_lowpc(&region->die, &entry) == 0
                          ? scopes_at(scopes, find_reference(code, entry))
                          : NULL;
    /* The compiler may have moved the reference out of an owner that it inlined. */
    region = referrer && is_region(referrer) ? referrer
                                             : owner_of_pragma(scopes, table, region, referrer);
  }
  return NULL;
}
