#include "symbol/debug_info.h"

#include "base/errors.h"
#include "base/notes.h"
#include "elf/debug_files.h"
#include "symbol/coroutines.h"
#include "symbol/definitions.h"
#include "symbol/functions.h"
#include "symbol/openmp.h"
#include "symbol/split_units.h"

/* ELFCOMPRESS_ZSTD, which older headers lack. */
enum { COMPRESSED_WITH_ZSTD = 2 };

typedef struct {
  Dwarf_Die die;
  Scopes *scopes; /* NULL until needed */
} Unit;

struct DebugInfo {
  const ElfFile *file, *code;
  const SourceFiles *files;
  Dwarf *dwarf;
  ElfFile *shared_file; /* of dwz */
  Dwarf *shared_dwarf;
  bool lacks_shared_file; /* so that no entry can be trusted to have its name */
  GArray *units;          /* Unit */
  RangeMap *unit_map;
  LineTables *tables;
  Functions *functions;
  GHashTable *regions;     /* the address of an OpenMP region's entry to the Id of its function */
  GHashTable *definitions; /* from index_definitions, once it is needed */
  GError *trouble;
};

static GError **first_trouble(DebugInfo *info) {
  return info->trouble ? NULL : &info->trouble;
}

static bool uses_zstd(const ElfFile *file) {
  GElf_Chdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getchdr(section, &header) && header.ch_type == COMPRESSED_WITH_ZSTD)
      return true;
  return false;
}

/* These are of no use to a profiler. */
static void hide_unused_sections(const ElfFile *file) {
  static const char *const NAMES[] = {".debug_aranges", ".debug_loc", ".debug_loclists",
                                      ".debug_macro"};
  for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
    elf_section_hide(elf_section_named(file->elf, NAMES[i]));
}

/* A newer libdw unpacks zstd, and then no such section is left. */
static Dwarf *open_dwarf(const ElfFile *file, GError **error) {
  hide_unused_sections(file);
  Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
  if (uses_zstd(file)) {
    dwarf_end(dwarf);
    set_error(error, STATUS_FAILURE,
              "its debug data is compressed with zstd, which this libdw cannot read; run "
              "objcopy --decompress-debug-sections %s",
              file->path);
    return NULL;
  }
  if (!dwarf)
    set_error(error, STATUS_FAILURE, "the debug data in %s is damaged (%s); build it again",
              file->path, dwarf_errmsg(-1));
  return dwarf;
}

/* Of small programs, dwz may share nothing but strings, and libdw refuses a file with no more than
 * those. So the build id's section poses as one that libdw accepts and nobody reads. The file is
 * mapped privately: this changes memory only. */
static void disguise_lone_strings(const ElfFile *file) {
  GElf_Shdr header;
  if (!elf_section_named(file->elf, ".debug_info") &&
      gelf_getshdr(elf_section_named(file->elf, ".note.gnu.build-id"), &header))
    memcpy((char *)elf_section_name(file->elf, &header), ".debug_frame", sizeof ".debug_frame");
}

/* Left to itself, libdw would take any file of that name, from whatever build. */
static void open_shared_file(DebugInfo *info, const char *const *debug_dirs) {
  info->shared_file = find_shared_debug_file(info->file, debug_dirs, &info->trouble);
  if (info->shared_file) {
    disguise_lone_strings(info->shared_file);
    info->shared_dwarf = open_dwarf(info->shared_file, &info->trouble);
  }
  if (info->shared_dwarf)
    dwarf_setalt(info->dwarf, info->shared_dwarf);
  info->lacks_shared_file = info->trouble;
}

static Unit *unit_at(const DebugInfo *info, guint index) {
  return &g_array_index(info->units, Unit, index);
}

static void report_damage(DebugInfo *info) {
  set_error(first_trouble(info), STATUS_FAILURE, "the debug data in %s is damaged; build it again",
            info->file->path);
}

static void list_units(DebugInfo *info) {
  Unit unit = {0};
  uint8_t type;
  int status;
  for (Dwarf_CU *cu = NULL;
       (status = dwarf_get_units(info->dwarf, cu, &cu, NULL, &type, &unit.die, NULL)) == 0;)
    if (type == DW_UT_compile || type == DW_UT_skeleton)
      g_array_append_val(info->units, unit);
  if (status < 0)
    report_damage(info);
}

/* Not by .debug_aranges, which clang leaves out. Where units share an inline function, the linker
 * kept the first copy, so the first unit goes in last. */
static void map_units(DebugInfo *info) {
  for (guint i = info->units->len; i-- > 0;) {
    Dwarf_Die *die = &unit_at(info, i)->die;
    if (dwarf_hasattr(die, DW_AT_ranges) || dwarf_hasattr(die, DW_AT_high_pc))
      add_live_ranges(die, info->code, info->unit_map, i);
    else
      line_table_add_ranges(line_table_of(info->tables, die->cu), info->unit_map, i);
  }
}

DebugInfo *debug_info_open(const ElfFile *file, const ElfFile *code, const SourceFiles *files,
                           const char *const *debug_dirs, GError **error) {
  Dwarf *dwarf = open_dwarf(file, error);
  if (!dwarf)
    return NULL;
  DebugInfo *info = g_new(DebugInfo, 1);
  *info = (DebugInfo){.file = file,
                      .code = code,
                      .files = files,
                      .dwarf = dwarf,
                      .units = g_array_new(FALSE, FALSE, sizeof(Unit)),
                      .unit_map = range_map_new(),
                      .regions = g_hash_table_new(NULL, NULL)};
  open_shared_file(info, debug_dirs);
  info->tables = line_tables_new(files, code, !info->lacks_shared_file);
  info->functions = functions_new(files, info->tables);
  list_units(info);
  map_units(info);
  return info;
}

void debug_info_free(DebugInfo *info) {
  for (guint i = 0; i < info->units->len; i++)
    g_clear_pointer(&unit_at(info, i)->scopes, scopes_free);
  g_array_unref(info->units);
  range_map_free(info->unit_map);
  functions_free(info->functions);
  g_hash_table_unref(info->regions);
  g_clear_pointer(&info->definitions, g_hash_table_unref);
  line_tables_free(info->tables);
  dwarf_end(info->dwarf);
  dwarf_end(info->shared_dwarf);
  g_clear_pointer(&info->shared_file, elf_file_free);
  g_clear_error(&info->trouble);
  g_free(info);
}

static const Scopes *unit_scopes(DebugInfo *info, Unit *unit) {
  if (unit->scopes)
    return unit->scopes;
  Dwarf_Die full;
  bool is_whole = !info->lacks_shared_file &&
                  find_full_unit(&unit->die, info->file, &full, first_trouble(info));
  unit->scopes = scopes_read(is_whole ? &full : NULL, info->code);
  return unit->scopes;
}

/* Without DW_AT_call_file the number reads as 0, which in DWARF 5 is a file too. */
static uint64_t call_file(Scope *scope) {
  return dwarf_hasattr(&scope->die, DW_AT_call_file) ? die_number(&scope->die, DW_AT_call_file)
                                                     : UINT64_MAX;
}

static Id unnamed_function(const DebugInfo *info) {
  g_autofree char *name = g_strdup_printf("[%s]", module_name(info->files->module));
  return source_files_add_function(info->files,
                                   (Function){.name = name, .file = NO_ID, .is_unnamed = true});
}

static bool corrects_frames(const DebugInfo *info) {
  return profile_allows(info->files->profile, CORRECTION_FRAMES);
}

static Id function_in_unit(DebugInfo *info, Unit *unit, Scope *scope, const Symbol *symbol) {
  Id id = function_of_scope(info->functions, scope, symbol);
  if (!is_ownerless_region(profile_function(info->files->profile, id)->name) ||
      !corrects_frames(info))
    return id;
  void *known;
  if (g_hash_table_lookup_extended(info->regions, scope->die.addr, NULL, &known))
    return GPOINTER_TO_UINT(known);
  Scope *owner =
      region_owner(unit->scopes, line_table_of(info->tables, unit->die.cu), info->code, scope);
  if (owner)
    id = function_of_region(info->functions, function_of_scope(info->functions, owner, NULL));
  g_hash_table_insert(info->regions, scope->die.addr, GUINT_TO_POINTER(id));
  return id;
}

/* Whether an inlined scope is no call in the source, but a piece that the compiler cut out of its
 * caller and then put back. gcc places the call of such a piece on the function's own name. */
static bool is_rejoined_piece(Scope *scope, Scope *caller) {
  Dwarf_Die *die = &scope->die;
  if (die_origin(*die).addr == die_origin(caller->die).addr)
    return die_number(die, DW_AT_call_line) == die_number(die, DW_AT_decl_line) &&
           die_number(die, DW_AT_call_column) == die_number(die, DW_AT_decl_column) &&
           dwarf_hasattr_integrate(die, DW_AT_decl_column);
  if (is_ownerless_region(dwarf_diename(die)))
    return is_ownerless_region(dwarf_diename(&caller->die));
  g_autofree char *coroutine = coroutine_of_entry(die);
  const char *name = dwarf_diename(die);
  return coroutine && g_strcmp0(name, dwarf_diename(&caller->die)) == 0;
}

static bool continues_caller(const DebugInfo *info, const Scopes *scopes, Scope *scope) {
  if (scope->kind == SCOPE_UNEXAMINED)
    scope->kind =
        corrects_frames(info) && is_rejoined_piece(scope, scopes_get(scopes, scope->caller))
            ? SCOPE_PIECE
            : SCOPE_CALL;
  return scope->kind == SCOPE_PIECE;
}

void debug_info_frames(DebugInfo *info, uint64_t address, const Symbol *symbol, GArray *frames) {
  uint32_t index;
  if (!range_map_find(info->unit_map, address, &index))
    return;
  Unit *unit = unit_at(info, index);
  LineTable *table = line_table_of(info->tables, unit->die.cu);
  const Scopes *scopes = unit_scopes(info, unit);
  const LineRow *row = line_table_row(table, address);
  Scope *scope = scopes_at(scopes, address);
  /* Assembly at the top level of a C file has no rows, and must not get those before it. */
  if (!scope && (!row || (symbol && symbol->is_sized && row->address < symbol->start)))
    return;
  Frame frame = {.file = row ? line_table_file(table, row->file) : NO_ID,
                 .line = row ? row->line : 0};
  for (; scope && scope->caller != NO_SCOPE; scope = scopes_get(scopes, scope->caller)) {
    if (continues_caller(info, scopes, scope))
      continue;
    frame.function = function_in_unit(info, unit, scope, NULL);
    g_array_append_val(frames, frame);
    frame.file = line_table_file(table, call_file(scope));
    frame.line = die_number(&scope->die, DW_AT_call_line);
  }
  if (scope)
    frame.function = function_in_unit(info, unit, scope, symbol);
  else if (symbol)
    frame.function = function_of_symbol(info->functions, table, symbol);
  else
    frame.function = unnamed_function(info);
  g_array_append_val(frames, frame);
}

const char *debug_info_called_name(DebugInfo *info, uint64_t address) {
  uint32_t index;
  if (!range_map_find(info->unit_map, address, &index))
    return NULL;
  const Scopes *scopes = unit_scopes(info, unit_at(info, index));
  Scope *scope = scopes_at(scopes, address);
  while (scope && scope->caller != NO_SCOPE)
    scope = scopes_get(scopes, scope->caller);
  return scope ? name_called_before(&scope->die, address + 1) : NULL;
}

bool debug_info_folded_frame(DebugInfo *info, uint64_t address, const char *name, Frame *frame) {
  if (!info->definitions) {
    info->definitions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < info->units->len; i++)
      index_definitions(&unit_at(info, i)->die, info->definitions);
  }
  const Dwarf_Die *die = g_hash_table_lookup(info->definitions, name);
  if (!die)
    return false;
  Scope scope = {*die, NO_SCOPE, SCOPE_CALL, 0};
  Id id = function_of_scope(info->functions, &scope, NULL);
  const Function *function = profile_function(info->files->profile, id);
  *frame = (Frame){id, function->file,
                   line_table_folded_line(line_table_of(info->tables, die->cu), address,
                                          function->file, function->line)};
  return true;
}

/* clang may give the line of an inlined call no row of its own. */
static void mark_call_lines(const Scopes *scopes, LineTable *table) {
  for (guint i = 0; i < scopes->all->len; i++) {
    Scope *scope = scopes_get(scopes, i);
    if (scope->caller != NO_SCOPE)
      line_table_mark_line(table, call_file(scope), die_number(&scope->die, DW_AT_call_line));
  }
}

bool debug_info_mark_code_lines(DebugInfo *info, const SymbolOptions *options) {
  bool has_marked = false;
  for (guint i = 0; i < info->units->len; i++) {
    note_progress("reading line tables", i, info->units->len);
    Unit *unit = unit_at(info, i);
    LineTable *table = line_table_of(info->tables, unit->die.cu);
    if (!line_table_choose_files(table, options))
      continue;
    line_table_mark_rows(table);
    mark_call_lines(unit_scopes(info, unit), table);
    g_clear_pointer(&unit->scopes, scopes_free);
    has_marked = true;
  }
  return has_marked;
}

const GError *debug_info_trouble(DebugInfo *info) {
  if (line_tables_are_damaged(info->tables))
    report_damage(info);
  return info->trouble;
}
