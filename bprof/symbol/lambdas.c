#include "symbol/lambdas.h"

enum { MAX_BLOCK_DEPTH = 256 };

bool is_lambda(Dwarf_Die *type) {
  int tag = dwarf_tag(type);
  if ((tag != DW_TAG_structure_type && tag != DW_TAG_class_type) || dwarf_diename(type))
    return false;
  Dwarf_Die member;
  FOR_EACH_CHILD(member, type) {
    const char *name = dwarf_diename(&member);
    if (name && (g_str_has_prefix(name, "operator()") || strstr(name, "<lambda>")))
      return true;
  }
  return false;
}

/* The order of entries changes with optimization, so it only settles ties, as inside a macro. */
static bool comes_before(Dwarf_Die *a, Dwarf_Die *b) {
  if (die_number(a, DW_AT_decl_file) != die_number(b, DW_AT_decl_file))
    return false;
  uint64_t a_place = die_number(a, DW_AT_decl_line) << 32 | die_number(a, DW_AT_decl_column);
  uint64_t b_place = die_number(b, DW_AT_decl_line) << 32 | die_number(b, DW_AT_decl_column);
  return a_place != b_place ? a_place < b_place : a->addr < b->addr;
}

static unsigned count_before(Dwarf_Die *type, Dwarf_Die *block, int depth) {
  unsigned count = 0;
  Dwarf_Die child;
  FOR_EACH_CHILD(child, block) {
    if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < MAX_BLOCK_DEPTH)
      count += count_before(type, &child, depth + 1);
    else if (is_lambda(&child) && comes_before(&child, type))
      count++;
  }
  return count;
}

unsigned lambda_number(Dwarf_Die *type, Dwarf_Die *scope) {
  Dwarf_Die unit;
  if (!scope)
    scope = dwarf_diecu(type, &unit, NULL, NULL);
  return 1 + (scope ? count_before(type, scope, 0) : 0);
}
