#include "symbol/split_units.h"

#include "base/errors.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char *unit_string(Dwarf_Die *unit, unsigned attribute) {
  Dwarf_Attribute found;
  return dwarf_formstring(dwarf_attr(unit, attribute, &found));
}

/* libdw would wait for ever on a pipe. */
static bool is_safe_to_open(const char *path) {
  struct stat status;
  return stat(path, &status) != 0 || S_ISREG(status.st_mode);
}

static char *path_from(const char *directory, const char *name) {
  return g_build_filename(g_path_is_absolute(name) ? "" : directory, name, NULL);
}

static bool explain_absence(const ElfFile *file, const char *path, GError **error) {
  g_autofree char *package = g_strconcat(file->path, ".dwp", NULL);
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return fail(error, "%s is of another build, or unreadable; build the program again", path);
  if (g_file_test(package, G_FILE_TEST_EXISTS))
    return fail(error, "%s is missing, and bprof cannot read %s; keep the .dwo files", path,
                package);
  return fail(error, "%s is missing; put it back, or beside the binary", path);
}

bool find_full_unit(Dwarf_Die *unit, const ElfFile *file, Dwarf_Die *full, GError **error) {
  const char *name = unit_string(unit, DW_AT_dwo_name);
  if (!name)
    name = unit_string(unit, DW_AT_GNU_dwo_name);
  if (!name) {
    *full = *unit;
    return true;
  }
  const char *compiled_in = unit_string(unit, DW_AT_comp_dir);
  g_autofree char *real_path = realpath(file->path, NULL);
  g_autofree char *directory = g_path_get_dirname(real_path ? real_path : file->path);
  g_autofree char *beside = path_from(directory, name);
  g_autofree char *build_directory = path_from(directory, compiled_in ? compiled_in : "");
  g_autofree char *path = path_from(build_directory, name);
  if (is_safe_to_open(beside) && is_safe_to_open(path) &&
      dwarf_cu_info(unit->cu, NULL, NULL, NULL, full, NULL, NULL, NULL) == 0 && full->addr)
    return true;
  return explain_absence(file, path, error);
}
