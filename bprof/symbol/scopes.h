/* The functions of one unit and the calls that were inlined into them, by address. */
#ifndef BPROF_SYMBOL_SCOPES_H
#define BPROF_SYMBOL_SCOPES_H

#include "elf/elf_file.h"
#include "symbol/dies.h"

#define NO_SCOPE UINT32_MAX

/* Whether an inlined scope is a call in the source, or a piece of its caller. */
typedef enum { SCOPE_UNEXAMINED, SCOPE_CALL, SCOPE_PIECE } ScopeKind;

typedef struct {
  Dwarf_Die die;
  uint32_t caller; /* the scope that it was inlined into; NO_SCOPE for a real function */
  ScopeKind kind;
  uint32_t function; /* its Id in the profile plus one, once that is known; else 0 */
} Scope;

typedef struct {
  GArray *all; /* Scope */
  RangeMap *map;
} Scopes;

/* `unit` may be NULL, for no scopes. Leaves out functions that do not start in the code of `file`:
 * the linker discarded them. */
Scopes *scopes_read(Dwarf_Die *unit, const ElfFile *file);
void scopes_free(Scopes *scopes);

/* NULL for NO_SCOPE. */
Scope *scopes_get(const Scopes *scopes, uint32_t index);

/* The innermost scope at an address, or NULL. */
Scope *scopes_at(const Scopes *scopes, uint64_t address);

/* Adds the live ranges of a unit or scope to `map`. False if it has none. */
bool add_live_ranges(Dwarf_Die *die, const ElfFile *file, RangeMap *map, uint32_t value);

#endif
