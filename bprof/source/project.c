#include "source/project.h"

#include "source/paths.h"

#include <jansson.h>
#include <stdlib.h>

static bool holds(const char *directory, const char *name) {
  g_autofree char *path = g_build_filename(directory, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* NULL above the top. */
static const char *parent_of(const char *directory) {
  g_autofree char *parent = g_path_get_dirname(directory);
  return g_str_equal(parent, directory) ? NULL : intern(parent);
}

static const char *real_directory(const char *path) {
  g_autofree char *real = path ? realpath(path, NULL) : NULL;
  return intern(real);
}

static const char *root_by_cmake(const char *directory) {
  static const char KEY[] = "\nCMAKE_HOME_DIRECTORY:INTERNAL=";
  g_autofree char *path = g_build_filename(directory, "CMakeCache.txt", NULL), *text = NULL;
  char *entry =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &text, NULL, NULL)
          ? strstr(text, KEY)
          : NULL;
  if (!entry)
    return NULL;
  entry += strlen(KEY);
  entry[strcspn(entry, "\r\n")] = '\0';
  return real_directory(entry);
}

static const char *root_by_meson(const char *directory) {
  g_autofree char *path = g_build_filename(directory, "meson-info", "meson-info.json", NULL);
  json_auto_t *info = json_load_file(path, 0, NULL);
  return real_directory(
      json_string_value(json_object_get(json_object_get(info, "directories"), "source")));
}

Build build_around(const char *directory) {
  for (const char *at = intern(directory); at; at = parent_of(at)) {
    Build build = {0};
    if (holds(at, "CMakeCache.txt"))
      build = (Build){BUILT_BY_CMAKE, root_by_cmake(at)};
    else if (holds(at, "meson-info/meson-info.json"))
      build = (Build){BUILT_BY_MESON, root_by_meson(at)};
    else if (holds(at, ".rustc_info.json") ||
             (g_str_has_suffix(at, "/target") && holds(at, "../Cargo.toml")))
      build = (Build){BUILT_BY_CARGO, holds(at, "../Cargo.toml") ? parent_of(at) : NULL};
    if (build.system)
      return (Build){build.system, build.root == at ? NULL : build.root};
  }
  return (Build){0};
}

/* Nobody's project is the whole of one of these, even where it is under version control. */
static bool is_too_wide(const char *directory) {
  return !directory || !parent_of(directory) || !parent_of(parent_of(directory)) ||
         path_below(g_get_home_dir(), directory) || g_str_equal(directory, g_get_tmp_dir());
}

/* The source of main, or else any that is here; `all` gets the directory that holds them all. */
static const File *find_own_sources(const Profile *profile, const char **all) {
  const File *example = NULL;
  bool is_main = false;
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    if (location->module == NO_ID || !profile_module(profile, location->module)->is_program ||
        location->frame_count == 0)
      continue;
    const Function *function =
        profile_function(profile, location->frames[location->frame_count - 1].function);
    const File *file = function->file == NO_ID ? NULL : profile_file(profile, function->file);
    if (!file || !file->is_found || !file->built_ns || path_is_system_header(file->path) ||
        g_str_has_prefix(file->path, "/usr/lib/") || strstr(file->path, "/."))
      continue;
    for (*all = example ? *all : parent_of(file->path); *all && !path_below(file->path, *all);)
      *all = parent_of(*all);
    example = is_main ? example : file;
    is_main |= g_str_equal(function->name, "main") || g_str_has_suffix(function->name, "::main") ||
               g_str_equal(function->name, "main.main");
  }
  return example;
}

const char *root_of_sources(const Profile *profile) {
  static const char *const TOPS[] = {".git", ".hg", ".svn"};
  static const char *const BUILD_FILES[] = {"CMakeLists.txt", "meson.build",  "Cargo.toml",
                                            "go.mod",         "configure.ac", "Makefile"};
  const char *all = NULL;
  const File *example = find_own_sources(profile, &all);
  if (!example)
    return NULL;
  const char *root = is_too_wide(all) ? parent_of(example->path) : all;
  for (const char *at = root; !is_too_wide(at); at = parent_of(at)) {
    for (size_t i = 0; i < G_N_ELEMENTS(TOPS); i++)
      if (holds(at, TOPS[i]))
        return at;
    for (size_t i = 0; i < G_N_ELEMENTS(BUILD_FILES); i++)
      root = holds(at, BUILD_FILES[i]) ? at : root;
  }
  return root;
}

const char *debug_build_advice(const char *program_path) {
  static const char *const ADVICE[] = {
      [BUILT_BY_UNKNOWN] = "compile it with -g",
      [BUILT_BY_CMAKE] = "run cmake with -DCMAKE_BUILD_TYPE=RelWithDebInfo, build it again",
      [BUILT_BY_MESON] = "run meson configure -Dbuildtype=debugoptimized, build it again",
      [BUILT_BY_CARGO] = "set debug = true under [profile.release] in Cargo.toml, build it again"};
  return ADVICE[g_path_is_absolute(program_path)
                    ? build_around(parent_of(program_path) ?: "/").system
                    : BUILT_BY_UNKNOWN];
}
