#include "symbol/binding.h"

#include "base/errors.h"
#include "elf/elf_file.h"
#include "symbol/locations.h"

#include <stdlib.h>

bool program_identify(const char *path, Module *program, GError **error) {
  g_autoptr(ElfFile) file = elf_file_open(path, error);
  if (!file)
    return false;
  if (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN)
    return fail(error, "%s is %s, not an executable; name the linked program", path,
                file->header.e_type == ET_REL ? "an object file" : "a core dump");
  *program = elf_file_describe(file);
  program->is_program = program->is_required = true;
  return true;
}

/* How surely a module is the named file, in one build or another. */
typedef enum { UNLIKE, UNNAMED_PROGRAM, SAME_NAME, SAME_PATH, SAME_BUILD } Likeness;

static bool is_other_file(const Module *module) {
  g_autoptr(ElfFile) file = elf_file_open(module->path, NULL);
  Module found = file ? elf_file_describe(file) : (Module){0};
  return module_same_build(module, &found);
}

/* `real` is the program with its symbolic links resolved. */
static Likeness likeness_of(const Module *module, const Module *program, const Module *real) {
  if (module_same_build(module, program))
    return SAME_BUILD;
  if (module->is_program && g_str_equal(module->path, "[unknown]"))
    return module_is_identified(module) ? UNLIKE : UNNAMED_PROGRAM;
  g_autofree char *path = realpath(module->path, NULL);
  if (path && g_str_equal(path, real->path))
    return SAME_PATH;
  bool has_its_name = g_str_equal(module_name(module), module_name(program)) ||
                      g_str_equal(module_name(module), module_name(real));
  return has_its_name && !is_other_file(module) ? SAME_NAME : UNLIKE;
}

static Id find_likest(const Profile *profile, const Module *program, Likeness *best) {
  g_autofree char *real_path = realpath(program->path, NULL);
  Module real = {.path = real_path ? real_path : program->path};
  Id likest = NO_ID;
  *best = UNLIKE;
  for (Id id = 0; id < profile->modules->len; id++) {
    Likeness likeness = likeness_of(profile_module(profile, id), program, &real);
    if (likeness > *best) {
      *best = likeness;
      likest = id;
    }
  }
  return likest;
}

/* Whether a module, or with NO_ID any, has addresses that nobody has looked up. */
static bool needs_binary(const Profile *profile, Id module) {
  bool has_addresses = false;
  for (Id id = 0; id < profile->modules->len; id++)
    has_addresses |= profile_module(profile, id)->has_bare_addresses;
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    if (module != NO_ID && location->module != module)
      continue;
    if (location->module != NO_ID && location->frame_count > 0 &&
        location->address_kind != ADDRESS_PERF)
      return false;
    if (location->module == NO_ID && location_has_lines(location))
      return false;
    has_addresses |= location->address_kind != ADDRESS_NONE;
  }
  return has_addresses;
}

/* A pprof file may have addresses and no mappings. They can only be the program's own. */
static void adopt_addresses(Profile *profile, const Module *program) {
  g_autoptr(ElfFile) file = elf_file_open(program->path, NULL);
  Module unidentified = {.path = program->path, .is_program = true, .is_required = true};
  for (Id id = 0; file && id < profile->locations->len; id++) {
    Location location = *profile_location(profile, id);
    if (location.address_kind == ADDRESS_ELF && elf_file_holds_code(file, location.address)) {
      location.module = profile_add_module(profile, &unidentified);
      location_replace(profile, id, location);
    }
  }
}

static bool refuse_stranger(const Profile *profile, const Module *program, GError **error) {
  for (Id id = 0; id < profile->modules->len; id++) {
    const Module *module = profile_module(profile, id);
    if (module->is_program)
      return fail(error, "%s is a profile of %s, not of %s; name that program, or run this one",
                  profile_label(profile), module->path, program->path);
  }
  return fail(error, "%s has no samples in %s; name the program that was profiled, or use -i",
              profile_label(profile), program->path);
}

bool program_bind(Profile *profile, const Module *program, GError **error) {
  if (profile->modules->len == 0) {
    if (needs_binary(profile, NO_ID))
      adopt_addresses(profile, program);
    return true;
  }
  Likeness likeness;
  Id id = find_likest(profile, program, &likeness);
  if (id == NO_ID)
    return !needs_binary(profile, NO_ID) || refuse_stranger(profile, program, error);
  Module *module = profile_module(profile, id);
  if (likeness != SAME_BUILD && module_is_identified(module))
    return !needs_binary(profile, id) ||
           fail(error, "%s was rebuilt after %s was recorded; run it again", program->path,
                profile_label(profile));
  module->path = program->path;
  module->is_required = true;
  return true;
}
