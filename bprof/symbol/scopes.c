/* One walk over a unit. libdw's dwarf_getscopes walks it again for each address, and loses the
 * chain of inlined calls on its way. */
#include "symbol/scopes.h"

enum { MAX_DIE_DEPTH = 4096 };

bool add_live_ranges(Dwarf_Die *die, const ElfFile *file, RangeMap *map, uint32_t value) {
  bool is_live = false;
  Dwarf_Addr base, start, end;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
    if (elf_file_holds_code(file, start)) {
      range_map_add(map, start, end, value);
      is_live = true;
    }
  }
  return is_live;
}

static uint32_t add_scope(Scopes *scopes, Dwarf_Die *die, uint32_t caller, const ElfFile *file) {
  uint32_t index = scopes->all->len;
  if (!add_live_ranges(die, file, scopes->map, index) && caller == NO_SCOPE)
    return NO_SCOPE;
  Scope scope = {*die, caller, SCOPE_UNEXAMINED, 0};
  g_array_append_val(scopes->all, scope);
  return index;
}

/* Even a function without code may hold others that have some: lambdas, and local classes. */
static void walk(Scopes *scopes, Dwarf_Die *parent, uint32_t scope, const ElfFile *file,
                 int depth) {
  if (depth == MAX_DIE_DEPTH)
    return;
  Dwarf_Die die;
  FOR_EACH_CHILD(die, parent) {
    switch (dwarf_tag(&die)) {
    case DW_TAG_subprogram:
      walk(scopes, &die, add_scope(scopes, &die, NO_SCOPE, file), file, depth + 1);
      break;
    case DW_TAG_inlined_subroutine:
      if (scope != NO_SCOPE)
        walk(scopes, &die, add_scope(scopes, &die, scope, file), file, depth + 1);
      break;
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
      walk(scopes, &die, scope, file, depth + 1);
      break;
    default:
      break;
    }
  }
}

Scopes *scopes_read(Dwarf_Die *unit, const ElfFile *file) {
  Scopes *scopes = g_new(Scopes, 1);
  *scopes = (Scopes){g_array_new(FALSE, FALSE, sizeof(Scope)), range_map_new()};
  if (unit)
    walk(scopes, unit, NO_SCOPE, file, 0);
  return scopes;
}

void scopes_free(Scopes *scopes) {
  g_array_unref(scopes->all);
  range_map_free(scopes->map);
  g_free(scopes);
}

Scope *scopes_get(const Scopes *scopes, uint32_t index) {
  return index == NO_SCOPE ? NULL : &g_array_index(scopes->all, Scope, index);
}

Scope *scopes_at(const Scopes *scopes, uint64_t address) {
  uint32_t index;
  return range_map_find(scopes->map, address, &index) ? scopes_get(scopes, index) : NULL;
}
