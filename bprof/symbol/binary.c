#include "symbol/binary.h"

#include "elf/debug_files.h"
#include "elf/function_bounds.h"
#include "symbol/debug_info.h"
#include "symbol/demangle.h"
#include "symbol/folding.h"

struct Binary {
  const SymbolOptions *options;
  SourceFiles files;
  ElfFile *file;
  ElfFile *debug_file; /* if it is a separate one */
  Symbols *symbols;
  FunctionBounds *bounds;
  DebugInfo *info;
  bool has_sought_debug_file, has_sought_info;
  GError *trouble;
};

static bool is_profiled_build(const Module *module, const ElfFile *file) {
  if (!module_is_identified(module))
    return true;
  Module found = elf_file_describe(file);
  return module_same_build(module, &found);
}

static ElfFile *open_profiled_build(Module *module, const SymbolOptions *options,
                                    bool needs_offsets, GError **error) {
  g_autoptr(GError) cause = NULL;
  g_autoptr(ElfFile) file = elf_file_open(module->path, &cause);
  if (file && is_profiled_build(module, file))
    return g_steal_pointer(&file);
  g_autoptr(ElfFile) copy = find_module_copy(module, options->debug_dirs);
  if (copy && (!needs_offsets || elf_section_named(copy->elf, ".text")))
    return g_steal_pointer(&copy);
  module->state = file ? MODULE_REBUILT : MODULE_MISSING;
  if (cause)
    g_propagate_error(error, g_steal_pointer(&cause));
  return NULL;
}

Binary *binary_open(Profile *profile, Module *module, const SymbolOptions *options,
                    bool needs_offsets, GError **error) {
  ElfFile *file = open_profiled_build(module, options, needs_offsets, error);
  if (!file)
    return NULL;
  Module found = elf_file_describe(file);
  module->is_aarch64 = file->header.e_machine == EM_AARCH64;
  module->pointer_size = found.pointer_size;
  module->is_big_endian = found.is_big_endian;
  Binary *binary = g_new(Binary, 1);
  *binary = (Binary){.options = options, .files = {profile, module, file->mtime_ns}, .file = file};
  return binary;
}

void binary_free(Binary *binary) {
  g_clear_pointer(&binary->info, debug_info_free);
  g_clear_pointer(&binary->bounds, function_bounds_free);
  g_clear_pointer(&binary->symbols, symbols_free);
  g_clear_pointer(&binary->debug_file, elf_file_free);
  elf_file_free(binary->file);
  g_clear_error(&binary->trouble);
  g_free(binary);
}

const ElfFile *binary_file(const Binary *binary) {
  return binary->file;
}

static const ElfFile *separate_debug_file(Binary *binary) {
  if (!binary->has_sought_debug_file && !elf_file_has_dwarf(binary->file))
    binary->debug_file =
        find_debug_file(binary->file, binary->options->debug_dirs, &binary->trouble);
  binary->has_sought_debug_file = true;
  return binary->debug_file;
}

Symbols *binary_symbols(Binary *binary) {
  if (!binary->symbols)
    binary->symbols = symbols_read(binary->file, separate_debug_file(binary));
  return binary->symbols;
}

bool binary_function_bounds(Binary *binary, uint64_t address, uint64_t *start, uint64_t *end) {
  const Symbol *symbol = symbols_at(binary_symbols(binary), address);
  if (symbol) {
    *start = symbol->start;
    *end = symbol->end;
    return true;
  }
  if (!binary->bounds)
    binary->bounds = function_bounds_new(binary->file);
  return function_bounds_at(binary->bounds, address, start, end);
}

bool binary_function_code(Binary *binary, uint64_t address, CodeRange *range) {
  if (!binary_function_bounds(binary, address, &range->start, &range->end))
    return false;
  DwarfCursor bytes = elf_file_bytes(binary->file, range->start);
  range->bytes = bytes.next;
  range->end = range->start + MIN(range->end - range->start, bytes.left);
  return address >= range->start && address < range->end;
}

static DebugInfo *debug_info(Binary *binary) {
  if (binary->has_sought_info)
    return binary->info;
  binary->has_sought_info = true;
  const ElfFile *separate = separate_debug_file(binary);
  const ElfFile *holder = separate ? separate : binary->file;
  bool is_skipped = separate && binary->options->skip_system_lines &&
                    module_has_foreign_paths(binary->files.module) &&
                    g_str_has_prefix(separate->path, SYSTEM_DEBUG_DIRECTORY "/");
  if (!is_skipped && elf_file_has_dwarf(holder))
    binary->info = debug_info_open(holder, binary->file, &binary->files,
                                   binary->options->debug_dirs, &binary->trouble);
  return binary->info;
}

static void add_symbol_frame(Binary *binary, const char *name, GArray *frames) {
  Frame frame = {.function = source_files_add_symbol(&binary->files, name, NO_ID, 0),
                 .file = NO_ID};
  g_array_append_val(frames, frame);
}

static void find_frames(Binary *binary, uint64_t address, const Symbol *symbol, GArray *frames) {
  g_array_set_size(frames, 0);
  if (debug_info(binary))
    debug_info_frames(binary->info, address, symbol, frames);
  if (frames->len == 0 && symbol)
    add_symbol_frame(binary, symbol->name, frames);
}

/* A system library's functions have many names, but not from folding. */
static const char *joint_name(Binary *binary, const Symbol *symbol) {
  bool may_be_folded = symbol && !module_is_system(binary->files.module) &&
                       profile_allows(binary->files.profile, CORRECTION_FRAMES);
  return may_be_folded ? folded_names(binary->symbols, symbol, false) : NULL;
}

bool binary_is_folded(Binary *binary, uint64_t address) {
  return joint_name(binary, symbols_at(binary_symbols(binary), address));
}

void binary_frames(Binary *binary, uint64_t address, GArray *frames) {
  const Symbol *symbol = symbols_at(binary_symbols(binary), address);
  find_frames(binary, address, symbol, frames);
  const char *names = joint_name(binary, symbol);
  if (!names)
    return;
  Frame *physical = &g_array_index(frames, Frame, frames->len - 1);
  Function joint = *profile_function(binary->files.profile, physical->function);
  joint.name = names;
  joint.linkage_name = folded_names(binary->symbols, symbol, true);
  physical->function = source_files_add_function(&binary->files, joint);
}

void binary_folded_frames(Binary *binary, uint64_t address, const char *name, GArray *frames) {
  find_frames(binary, address, symbols_at(binary_symbols(binary), address), frames);
  const Function *kept = profile_function(binary->files.profile,
                                          g_array_index(frames, Frame, frames->len - 1).function);
  if (names_read_alike(kept->linkage_name ?: kept->name, name))
    return;
  Frame frame;
  g_array_set_size(frames, 0);
  if (debug_info(binary) && debug_info_folded_frame(binary->info, address, name, &frame))
    g_array_append_val(frames, frame);
  else
    add_symbol_frame(binary, name, frames);
}

const char *binary_called_name(Binary *binary, uint64_t address) {
  return debug_info(binary) ? debug_info_called_name(binary->info, address) : NULL;
}

bool binary_mark_code_lines(Binary *binary) {
  return debug_info(binary) && debug_info_mark_code_lines(binary->info, binary->options);
}

bool binary_has_debug_data(Binary *binary) {
  if (binary->has_sought_info && binary->trouble)
    return false;
  return separate_debug_file(binary) || elf_file_has_dwarf(binary->file);
}

const GError *binary_trouble(Binary *binary) {
  return binary->info ? debug_info_trouble(binary->info) : binary->trouble;
}
