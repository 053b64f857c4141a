#include "symbol/source_files.h"

#include "symbol/demangle.h"

bool module_is_system(const Module *module) {
  static const char *const directories[] = {
      "/bin/",     "/lib/",       "/lib32/",     "/lib64/",       "/sbin/",     "/usr/bin/",
      "/usr/lib/", "/usr/lib32/", "/usr/lib64/", "/usr/libexec/", "/usr/sbin/", "[",
  };
  for (size_t i = 0; !module->is_required && i < G_N_ELEMENTS(directories); i++)
    if (g_str_has_prefix(module->path, directories[i]))
      return true;
  return false;
}

char *source_files_path(const SourceFiles *files, const char *path) {
  if (g_path_is_absolute(path) || *path == '[' || !module_has_foreign_paths(files->module))
    return g_strdup(path);
  const char *name = module_name(files->module);
  g_autofree char *rooted = g_canonicalize_filename(path, "/");
  return g_strdup_printf(*name == '[' ? "%s%s" : "[%s]%s", name, rooted);
}

static Id qualify_file(const SourceFiles *files, Id file) {
  if (file == NO_ID)
    return NO_ID;
  g_autofree char *path = source_files_path(files, profile_file(files->profile, file)->path);
  return profile_add_file(files->profile, path);
}

void source_files_qualify(const SourceFiles *files, Id id) {
  const Location *location = profile_location(files->profile, id);
  g_autofree Frame *frames = g_memdup2(location->frames, location->frame_count * sizeof(Frame));
  for (uint32_t i = 0; i < location->frame_count; i++) {
    Function function = *profile_function(files->profile, frames[i].function);
    function.file = qualify_file(files, function.file);
    frames[i].function = profile_add_function(files->profile, &function);
    frames[i].file = qualify_file(files, frames[i].file);
  }
  profile_set_frames(files->profile, id, frames, location->frame_count);
}

Id source_files_add(const SourceFiles *files, const char *path, const char *md5) {
  Id id = profile_add_file(files->profile, path);
  if (id == NO_ID)
    return id;
  File *file = profile_file(files->profile, id);
  file->built_ns = MAX(file->built_ns, files->built_ns);
  if (!file->md5)
    file->md5 = md5;
  return id;
}

uint32_t *source_files_add_lines(const SourceFiles *files, Id file, guint count) {
  GArray **lines = &profile_file(files->profile, file)->code_lines;
  if (!*lines)
    *lines = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  g_array_set_size(*lines, (*lines)->len + count);
  return &g_array_index(*lines, uint32_t, (*lines)->len - count);
}

Id source_files_add_function(const SourceFiles *files, Function function) {
  function.module_name = module_name(files->module);
  return profile_add_function(files->profile, &function);
}

Id source_files_add_symbol(const SourceFiles *files, const char *symbol, Id file, uint32_t line) {
  g_autofree char *name = symbol_function_name(symbol);
  return source_files_add_function(files, (Function){.name = name, .file = file, .line = line});
}
