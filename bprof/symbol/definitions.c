#include "symbol/definitions.h"

enum { MAX_DEPTH = 64 };

static const char *symbol_of(Dwarf_Die *function) {
  return die_linkage_name(function) ?: dwarf_diename(function);
}

/* DWARF 4 has the same under GNU's names. */
static const char *name_in_call_site(Dwarf_Die *site, uint64_t return_address) {
  bool is_gnu = dwarf_tag(site) == DW_TAG_GNU_call_site;
  Dwarf_Attribute attribute;
  Dwarf_Addr address;
  Dwarf_Die callee;
  return dwarf_formaddr(dwarf_attr(site, is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc, &attribute),
                        &address) == 0 &&
                 address == return_address &&
                 die_reference(site, is_gnu ? DW_AT_abstract_origin : DW_AT_call_origin, &callee)
             ? symbol_of(&callee)
             : NULL;
}

static const char *search_calls(Dwarf_Die *parent, uint64_t return_address, int depth) {
  Dwarf_Die die;
  FOR_EACH_CHILD(die, parent) {
    int tag = dwarf_tag(&die);
    const char *name = NULL;
    if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
      name = name_in_call_site(&die, return_address);
    else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && depth < MAX_DEPTH)
      name = search_calls(&die, return_address, depth + 1);
    if (name)
      return name;
  }
  return NULL;
}

const char *name_called_before(Dwarf_Die *scope, uint64_t return_address) {
  return search_calls(scope, return_address, 0);
}

static void add_definition(Dwarf_Die *function, GHashTable *definitions) {
  const char *name = symbol_of(function);
  void *known;
  if (!name || dwarf_hasattr(function, DW_AT_declaration))
    return;
  if (!g_hash_table_lookup_extended(definitions, name, NULL, &known))
    g_hash_table_insert(definitions, (void *)name, g_memdup2(function, sizeof *function));
  else if (known && ((Dwarf_Die *)known)->cu != function->cu && !die_flag(function, DW_AT_external))
    g_hash_table_insert(definitions, (void *)name, NULL);
}

static void index_below(Dwarf_Die *parent, GHashTable *definitions, int depth) {
  Dwarf_Die die;
  FOR_EACH_CHILD(die, parent) {
    if (dwarf_tag(&die) == DW_TAG_subprogram)
      add_definition(&die, definitions);
    else if (dwarf_tag(&die) == DW_TAG_namespace && depth < MAX_DEPTH)
      index_below(&die, definitions, depth + 1);
  }
}

void index_definitions(Dwarf_Die *unit, GHashTable *definitions) {
  index_below(unit, definitions, 0);
}
