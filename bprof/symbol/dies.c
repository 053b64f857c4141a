#include "symbol/dies.h"

/* References in damaged data may run in a circle. */
enum { MAX_REFERENCE_CHAIN = 16 };

bool die_flag(Dwarf_Die *die, unsigned attribute) {
  Dwarf_Attribute found;
  bool flag;
  return dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &flag) == 0 && flag;
}

bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target) {
  Dwarf_Attribute found;
  return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number;
  return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number : 0;
}

const char *die_linkage_name(Dwarf_Die *die) {
  Dwarf_Attribute found;
  const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &found));
  Dwarf_Half version = 0;
  /* DWARF 4 brought the first attribute, so units of DWARF 5 need no search for the older one. */
  if (name ||
      (dwarf_cu_info(die->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL) == 0 && version >= 5))
    return name;
  return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &found));
}

static bool follow(Dwarf_Die *die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Die target;
  if (!dwarf_hasattr(die, attribute) ||
      !dwarf_formref_die(dwarf_attr(die, attribute, &found), &target))
    return false;
  *die = target;
  return true;
}

Dwarf_Die die_origin(Dwarf_Die die) {
  for (int i = 0; i < MAX_REFERENCE_CHAIN; i++)
    if (!follow(&die, DW_AT_abstract_origin))
      break;
  return die;
}

Dwarf_Die die_declaration(Dwarf_Die die) {
  for (int i = 0; i < MAX_REFERENCE_CHAIN; i++)
    if (!follow(&die, DW_AT_abstract_origin) && !follow(&die, DW_AT_specification) &&
        !follow(&die, DW_AT_signature))
      break;
  return die;
}

struct DieParents {
  GHashTable *children; /* an entry's address to a GArray of Dwarf_Die */
};

DieParents *die_parents_new(void) {
  DieParents *parents = g_new(DieParents, 1);
  parents->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  return parents;
}

void die_parents_free(DieParents *parents) {
  g_hash_table_unref(parents->children);
  g_free(parents);
}

static const GArray *children_of(DieParents *parents, Dwarf_Die *die) {
  GArray *children = g_hash_table_lookup(parents->children, die->addr);
  if (children)
    return children;
  children = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
  Dwarf_Die child;
  FOR_EACH_CHILD(child, die) {
    g_array_append_val(children, child);
  }
  g_hash_table_insert(parents->children, die->addr, children);
  return children;
}

/* An entry's descendants follow it directly, so the last child that is not past `die` holds it. */
static const Dwarf_Die *child_holding(const GArray *children, const Dwarf_Die *die) {
  guint low = 0, high = children->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(children, Dwarf_Die, middle).addr <= die->addr)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 ? &g_array_index(children, Dwarf_Die, low - 1) : NULL;
}

bool die_enclosing_scope(DieParents *parents, Dwarf_Die *die, Dwarf_Die *scope) {
  Dwarf_Die ancestor;
  if (!dwarf_diecu(die, &ancestor, NULL, NULL))
    return false;
  bool has_scope = false;
  const Dwarf_Die *child;
  while ((child = child_holding(children_of(parents, &ancestor), die)) &&
         child->addr != die->addr) {
    ancestor = *child;
    if (dwarf_tag(&ancestor) != DW_TAG_lexical_block) {
      *scope = ancestor;
      has_scope = true;
    }
  }
  return has_scope;
}
