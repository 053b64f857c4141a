/* Small questions about DWARF's entries (DIEs) that libdw does not answer in one call. */
#ifndef BPROF_SYMBOL_DIES_H
#define BPROF_SYMBOL_DIES_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

/* These three also look in the entry's abstract origin and declaration. */
bool die_flag(Dwarf_Die *die, unsigned attribute);
bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
uint64_t die_number(Dwarf_Die *die, unsigned attribute); /* 0 if absent */

/* NULL if it has none. */
const char *die_linkage_name(Dwarf_Die *die);

/* The entry that all inlined and outlined copies of a function refer to. */
Dwarf_Die die_origin(Dwarf_Die die);

/* The entry that stands inside the function's or type's namespace or class. */
Dwarf_Die die_declaration(Dwarf_Die die);

#define FOR_EACH_CHILD(child, parent)                                                              \
  for (int is_done = dwarf_child(parent, &(child)); !is_done;                                      \
       is_done = dwarf_siblingof(&(child), &(child)))

/* DWARF has no links to parents. This remembers the children of the entries it searched. */
typedef struct DieParents DieParents;

DieParents *die_parents_new(void);
void die_parents_free(DieParents *parents);

/* The nearest namespace, type or function around an entry. False at the top of its unit. */
bool die_enclosing_scope(DieParents *parents, Dwarf_Die *die, Dwarf_Die *scope);

#endif
