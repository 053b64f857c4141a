#include "symbol/functions.h"

#include "symbol/coroutines.h"
#include "symbol/demangle.h"
#include "symbol/openmp.h"
#include "symbol/qualified_names.h"

typedef enum { C, CPLUSPLUS, ASSEMBLY, OTHER } Language;

/* Codes that older headers lack. */
enum { LANG_C_PLUS_PLUS_17 = 0x2a, LANG_C_PLUS_PLUS_20 = 0x2b, LANG_C17 = 0x2c };

struct Functions {
  const SourceFiles *files;
  LineTables *tables;
  QualifiedNames *names;
  DieParents *parents;
  GHashTable *known;       /* the address of an abstract origin, or a Symbol, to its Id */
  GHashTable *typed_units; /* Dwarf_CU to whether it describes types */
};

Functions *functions_new(const SourceFiles *files, LineTables *tables) {
  Functions *functions = g_new(Functions, 1);
  *functions = (Functions){files,
                           tables,
                           qualified_names_new(),
                           die_parents_new(),
                           g_hash_table_new(NULL, NULL),
                           g_hash_table_new(NULL, NULL)};
  return functions;
}

void functions_free(Functions *functions) {
  qualified_names_free(functions->names);
  die_parents_free(functions->parents);
  g_hash_table_unref(functions->known);
  g_hash_table_unref(functions->typed_units);
  g_free(functions);
}

static bool find_known(GHashTable *table, const void *key, uint32_t *value) {
  void *found;
  if (!g_hash_table_lookup_extended(table, key, NULL, &found))
    return false;
  *value = GPOINTER_TO_UINT(found);
  return true;
}

static uint32_t remember(GHashTable *table, const void *key, uint32_t value) {
  g_hash_table_insert(table, (void *)key, GUINT_TO_POINTER(value));
  return value;
}

static bool lists_types(Dwarf_Die *unit) {
  Dwarf_Die child;
  FOR_EACH_CHILD(child, unit) {
    if (dwarf_tag(&child) == DW_TAG_base_type || dwarf_tag(&child) == DW_TAG_imported_unit)
      return true;
  }
  return dwarf_tag(unit) == DW_TAG_partial_unit;
}

/* -g1 and -gline-tables-only leave out the scopes and parameters that a name is built from. */
static bool is_fully_described(Functions *functions, Dwarf_Die *die) {
  uint32_t has_types;
  Dwarf_Die unit;
  if (find_known(functions->typed_units, die->cu, &has_types))
    return has_types;
  return remember(functions->typed_units, die->cu,
                  dwarf_diecu(die, &unit, NULL, NULL) && lists_types(&unit));
}

static int unit_language(Dwarf_Die *die) {
  Dwarf_Die unit;
  return dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
}

/* With LTO, only the origin's unit tells the true language. With dwz, it may tell none. */
static Language language_of(Scope *scope, Dwarf_Die *origin) {
  int language = unit_language(origin);
  switch (language >= 0 ? language : unit_language(&scope->die)) {
  case DW_LANG_C:
  case DW_LANG_C89:
  case DW_LANG_C99:
  case DW_LANG_C11:
  case LANG_C17:
    return C;
  case DW_LANG_C_plus_plus:
  case DW_LANG_C_plus_plus_03:
  case DW_LANG_C_plus_plus_11:
  case DW_LANG_C_plus_plus_14:
  case LANG_C_PLUS_PLUS_17:
  case LANG_C_PLUS_PLUS_20:
    return CPLUSPLUS;
  case DW_LANG_Mips_Assembler:
    return ASSEMBLY;
  default:
    return OTHER;
  }
}

/* Rust's older linkage names call every closure of a function {{closure}}. */
static bool is_rust_closure(const char *name) {
  return name && *name == '{';
}

/* NULL where the symbol knows better. An assembler gives each alias an entry of its own. */
static const char *choose_name(Functions *functions, Dwarf_Die *origin, Language language,
                               const Symbol *symbol) {
  const char *name = dwarf_diename(origin), *linkage_name = die_linkage_name(origin);
  g_autofree char *coroutine = language == CPLUSPLUS ? coroutine_of_entry(origin) : NULL;
  if (coroutine)
    return intern(coroutine);
  if (linkage_name && is_mangled(linkage_name) && !is_rust_closure(name))
    return linkage_name;
  if (!name)
    return linkage_name;
  if (language == C)
    return name;
  if (language == ASSEMBLY || !is_fully_described(functions, origin))
    return symbol && (is_mangled(symbol->name) || language == ASSEMBLY) ? NULL : name;
  return qualified_name(functions->names, origin, language == CPLUSPLUS);
}

static void place_at_opening_row(LineTable *table, uint64_t address, Function *function) {
  const LineRow *row = line_table_opening_row(table, address);
  function->file = row ? line_table_file(table, row->file) : NO_ID;
  function->line = row ? row->line : 0;
}

/* The file's number counts in the unit that holds the attribute, which LTO and dwz set apart. */
static bool place_at_declaration(Functions *functions, Dwarf_Die *die, Function *function) {
  Dwarf_Attribute attribute;
  Dwarf_Word index;
  if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) != 0)
    return false;
  function->file = line_table_file(line_table_of(functions->tables, attribute.cu), index);
  function->line = die_number(die, DW_AT_decl_line);
  return true;
}

/* gcc gives no place to what it makes up: a lambda's call operator, an implicit constructor, an
 * OpenMP region. Their first instruction may be from any header, so the class or function around
 * them is asked first. */
static void place_function(Functions *functions, Scope *scope, Function *function) {
  if (place_at_declaration(functions, &scope->die, function))
    return;
  Dwarf_Addr base, start, end;
  if (dwarf_ranges(&scope->die, 0, &base, &start, &end) > 0)
    place_at_opening_row(line_table_of(functions->tables, scope->die.cu), start, function);
  Dwarf_Die declaration = die_declaration(scope->die), around;
  Function outer;
  if (!die_enclosing_scope(functions->parents, &declaration, &around) ||
      dwarf_tag(&around) == DW_TAG_namespace || dwarf_tag(&around) == DW_TAG_module)
    return;
  around = die_declaration(around);
  if (place_at_declaration(functions, &around, &outer) &&
      (dwarf_tag(&around) != DW_TAG_subprogram || outer.file != function->file)) {
    function->file = outer.file;
    function->line = outer.line;
  }
}

static Id add_function(Functions *functions, Scope *scope, Dwarf_Die *origin,
                       const Symbol *symbol) {
  Language language = language_of(scope, origin);
  Function function = {.name = choose_name(functions, origin, language, symbol), .file = NO_ID};
  place_function(functions, scope, &function);
  if (!function.name)
    return source_files_add_symbol(functions->files, symbol ? symbol->name : "[unknown]",
                                   function.file, function.line);
  if (language != C)
    function.linkage_name = die_linkage_name(origin);
  return source_files_add_function(functions->files, function);
}

static Id function_of_origin(Functions *functions, Scope *scope, const Symbol *symbol) {
  Dwarf_Die origin = die_origin(scope->die);
  Id id;
  return find_known(functions->known, origin.addr, &id)
             ? id
             : remember(functions->known, origin.addr,
                        add_function(functions, scope, &origin, symbol));
}

Id function_of_scope(Functions *functions, Scope *scope, const Symbol *symbol) {
  if (!scope->function)
    scope->function = function_of_origin(functions, scope, symbol) + 1;
  Id id = scope->function - 1;
  Function *function = profile_function(functions->files->profile, id);
  if (!function->linkage_name && symbol && is_mangled(symbol->name)) {
    g_autofree char *linkage_name = symbol_function_name(symbol->name);
    function->linkage_name = intern(linkage_name);
  }
  return id;
}

Id function_of_region(Functions *functions, Id owner) {
  Function region = *profile_function(functions->files->profile, owner);
  bool is_readable_cplusplus = strchr(region.name, '(');
  g_autofree char *name = g_strconcat(
      region.name, is_readable_cplusplus ? " [clone " REGION_SUFFIX "]" : REGION_SUFFIX, NULL);
  region.name = name;
  region.linkage_name = NULL;
  return source_files_add_function(functions->files, region);
}

Id function_of_symbol(Functions *functions, LineTable *table, const Symbol *symbol) {
  Id id;
  if (find_known(functions->known, symbol, &id))
    return id;
  Function place;
  place_at_opening_row(table, symbol->start, &place);
  return remember(functions->known, symbol,
                  source_files_add_symbol(functions->files, symbol->name, place.file, place.line));
}
