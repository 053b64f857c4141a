#include "elf/debug_files.h"

#include "base/errors.h"
#include "elf/build_id_index.h"
#include "elf/kept_copies.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <zlib.h>

typedef struct {
  const char *build_id; /* interned; without one, the file must have the checksum */
  uint32_t crc;
  GPtrArray *paths;
  const char *stale_path; /* of a debug file that was there, but is of another build */
} Search;

static void search_clear(Search *search) {
  g_ptr_array_unref(search->paths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static Search search_for(const char *build_id) {
  return (Search){.build_id = build_id, .paths = g_ptr_array_new_with_free_func(g_free)};
}

#define add_path(search, ...) g_ptr_array_add((search)->paths, g_build_filename(__VA_ARGS__, NULL))

/* Adds `name` below each of the user's directories, and below the system's. */
static void add_below_all(Search *search, const char *const *directories, const char *name) {
  for (; directories && *directories; directories++)
    add_path(search, *directories, name);
  add_path(search, SYSTEM_DEBUG_DIRECTORY, name);
}

static void add_build_id_paths(Search *search, const char *const *directories) {
  const char *id = search->build_id;
  if (!id || strlen(id) <= 2)
    return;
  g_autofree char *name = g_strdup_printf(".build-id/%.2s/%s.debug", id, id + 2);
  add_below_all(search, directories, name);
}

bool elf_file_has_dwarf(const ElfFile *file) {
  return elf_section_named(file->elf, ".debug_info") && elf_section_named(file->elf, ".debug_line");
}

static bool is_sought(const Search *search, const ElfFile *file) {
  if (search->build_id && file->build_id)
    return search->build_id == file->build_id;
  size_t size;
  const Bytef *bytes = (const Bytef *)elf_rawfile(file->elf, &size);
  return search->crc && bytes && crc32_z(0, bytes, size) == search->crc;
}

/* A stripped file may bear its debug file's name and build id, so each must show debug sections. */
static ElfFile *run_search(Search *search) {
  for (guint i = 0; i < search->paths->len; i++) {
    g_autoptr(ElfFile) file = elf_file_open(search->paths->pdata[i], NULL);
    if (!file || !(elf_file_has_dwarf(file) || elf_section_named(file->elf, ".debug_str")))
      continue;
    if (is_sought(search, file))
      return g_steal_pointer(&file);
    search->stale_path = search->paths->pdata[i];
  }
  return NULL;
}

static ElfFile *run_search_for_named(Search *search, const char *name, GError **error) {
  ElfFile *file = run_search(search);
  if (!file && search->stale_path)
    set_error(error, STATUS_FAILURE,
              "its debug file %s is of another build; name the directory of the right one with "
              "--debug-dir",
              search->stale_path);
  else if (!file)
    set_error(error, STATUS_FAILURE,
              "its debug file %s is missing; name its directory with --debug-dir", name);
  return file;
}

static char *real_directory(const ElfFile *file) {
  g_autofree char *path = realpath(file->path, NULL);
  return g_path_get_dirname(path ? path : file->path);
}

/* Reading a whole tree is slow, so this is the last resort. */
static void add_any_with_build_id(Search *search, const char *const *directories) {
  for (; search->build_id && directories && *directories; directories++)
    add_paths_with_build_id(search->paths, *directories, search->build_id);
}

/* One that has the code, where a debug file has only its description. */
static ElfFile *find_whole_copy(const Module *module, const Search *copies) {
  ElfFile *any = NULL;
  for (guint i = 0; i < copies->paths->len; i++) {
    g_autoptr(ElfFile) file = elf_file_open(copies->paths->pdata[i], NULL);
    Module found = file ? elf_file_describe(file) : (Module){0};
    if (!module_same_build(module, &found))
      continue;
    g_clear_pointer(&any, elf_file_free);
    any = g_steal_pointer(&file);
    if (elf_section_named(any->elf, ".text"))
      break;
  }
  return any;
}

ElfFile *find_module_copy(const Module *module, const char *const *directories) {
  g_auto(Search) copies = search_for(module->build_id);
  add_below_all(&copies, directories, module_name(module));
  add_below_all(&copies, directories, module->path);
  add_kept_paths(copies.paths, module, KEPT_BINARY);
  ElfFile *file = find_whole_copy(module, &copies);
  if (file)
    return file;
  add_build_id_paths(&copies, directories);
  add_any_with_build_id(&copies, directories);
  return find_whole_copy(module, &copies);
}

/* For files that were split with no link: the usual names, which the build id must confirm. */
static void add_conventional_paths(Search *search, const ElfFile *file, const char *directory,
                                   const char *const *directories) {
  g_autofree char *name = g_path_get_basename(file->path);
  g_autofree char *debug_name = g_strconcat(name, ".debug", NULL);
  add_path(search, directory, debug_name);
  add_below_all(search, directories, debug_name);
  add_below_all(search, directories, name);
}

ElfFile *find_debug_file(const ElfFile *file, const char *const *directories, GError **error) {
  g_auto(Search) search = search_for(file->build_id);
  g_autofree char *directory = real_directory(file);
  add_build_id_paths(&search, directories);
  const char *link = dwelf_elf_gnu_debuglink(file->elf, &search.crc);
  if (link) {
    g_autofree char *mirrored = g_build_filename(directory, link, NULL);
    add_path(&search, mirrored);
    add_path(&search, directory, ".debug", link);
    add_below_all(&search, directories, link);
    add_below_all(&search, directories, mirrored);
  }
  add_conventional_paths(&search, file, directory, directories);
  Module module = elf_file_describe(file);
  add_kept_paths(search.paths, &module, KEPT_DEBUG_FILE);
  ElfFile *found = run_search(&search);
  if (found)
    return found;
  add_any_with_build_id(&search, directories);
  return link ? run_search_for_named(&search, link, error) : run_search(&search);
}

ElfFile *find_shared_debug_file(const ElfFile *file, const char *const *directories,
                                GError **error) {
  if (elf_section_named(file->elf, ".debug_sup")) {
    set_error(error, STATUS_FAILURE,
              "bprof cannot read the supplementary file of dwz --dwarf-5; run dwz without it");
    return NULL;
  }
  DwarfCursor link =
      elf_section_bytes(file->elf, elf_section_named(file->elf, ".gnu_debugaltlink"));
  const char *name = dwarf_cursor_string(&link);
  if (!name)
    return NULL;
  g_auto(Search) search = search_for(intern_hex(link.next, link.left));
  g_autofree char *directory = real_directory(file);
  g_autofree char *base_name = g_path_get_basename(name);
  add_path(&search, g_path_is_absolute(name) ? "" : directory, name);
  add_path(&search, directory, base_name);
  add_build_id_paths(&search, directories);
  add_below_all(&search, directories, base_name);
  add_below_all(&search, directories, name);
  if (g_str_has_prefix(name, SYSTEM_DEBUG_DIRECTORY "/"))
    add_below_all(&search, directories, name + strlen(SYSTEM_DEBUG_DIRECTORY));
  return run_search_for_named(&search, name, error);
}
