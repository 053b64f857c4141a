/* -gsplit-dwarf leaves a skeleton of each unit in the binary, with its lines. Its functions are in
 * a .dwo file. */
#ifndef BPROF_SYMBOL_SPLIT_UNITS_H
#define BPROF_SYMBOL_SPLIT_UNITS_H

#include "elf/elf_file.h"
#include "symbol/dies.h"

/* The entry that holds a unit's functions: its own, or the one in its .dwo file. `file` holds the
 * skeleton. */
bool find_full_unit(Dwarf_Die *unit, const ElfFile *file, Dwarf_Die *full, GError **error);

#endif
