/* Reads the mappings, functions and locations of a pprof file. */
#include "format/pprof_extras.h"
#include "read/pprof_reader.h"

#include <inttypes.h>

#define NO_PATH "[unknown]"

/* The words of the only such remark, or NULL. */
static char **sole_remark(const PprofReader *reader, const char *kind, const char *first,
                          const char *second) {
  const GPtrArray *remarks = pprof_remarks(reader, kind, first, second);
  return remarks && remarks->len == 1 ? g_ptr_array_index(remarks, 0) : NULL;
}

static Id add_module(PprofReader *reader, const Pprof__Mapping *mapping) {
  const char *path = pprof_string(reader, mapping->filename);
  const char *build_id = pprof_string(reader, mapping->build_id);
  g_autofree char *lower_case_id = build_id ? g_ascii_strdown(build_id, -1) : NULL;
  Module module = {.path = path ?: NO_PATH,
                   .build_id = lower_case_id,
                   .is_program = reader->mappings->len == 0 && (!path || *path != '[')};
  char **identity = build_id ? NULL : sole_remark(reader, REMARK_MODULE, module.path, NULL);
  if (identity) {
    module.file_size = g_ascii_strtoull(identity[2], NULL, 10);
    module.mtime_ns = g_ascii_strtoll(identity[3], NULL, 10);
    module.code_hash = g_ascii_strtoull(identity[4], NULL, 10);
  }
  return profile_add_module(reader->profile, &module);
}

/* By pprof's convention, a mapping of all memory says that its addresses are those of the file. */
static bool spans_all_memory(const Pprof__Mapping *mapping) {
  return mapping->memory_start == 0 && mapping->file_offset == 0 &&
         (mapping->memory_limit == 0 || mapping->memory_limit == UINT64_MAX);
}

bool pprof_visit_mappings(const Pprof__Profile *run, void *data, GError **error) {
  PprofReader *reader = data;
  for (size_t i = 0; i < run->n_mapping; i++) {
    const Pprof__Mapping *mapping = run->mapping[i];
    if (!id_map_add(&reader->mapping_ids, mapping->id, reader->mappings->len))
      return pprof_corrupt(reader->input, "a mapping's id is zero or repeated", error);
    PprofMapping entry = {.module = add_module(reader, mapping),
                          .address_kind =
                              spans_all_memory(mapping) ? ADDRESS_ELF : ADDRESS_FILE_OFFSET,
                          .bias = mapping->memory_start - mapping->file_offset};
    g_array_append_val(reader->mappings, entry);
  }
  return true;
}

/* drop_frames is matched against a name without its parameters. */
static char *without_parameters(const char *name) {
  const char *open = strchr(name, '(');
  while (open && (g_str_has_prefix(open, "(anonymous namespace)") ||
                  (open - name >= 8 && g_str_has_prefix(open - 8, "operator()"))))
    open = strchr(open + 1, '(');
  return open ? g_strndup(name, open - name) : g_strdup(name);
}

static bool is_dropped(const PprofReader *reader, const char *name) {
  if (!reader->drop_frames || !name)
    return false;
  g_autofree char *bare = without_parameters(name);
  return g_regex_match(reader->drop_frames, bare, 0, NULL) &&
         !(reader->keep_frames && g_regex_match(reader->keep_frames, bare, 0, NULL));
}

static uint32_t line_number(int64_t line) {
  return line > 0 && line <= UINT32_MAX ? line : 0;
}

/* Producers shorten readable names, and so join overloads; mangled ones are demangled later. */
static bool is_mangled(const char *name) {
  return name && (g_str_has_prefix(name, "_Z") || g_str_has_prefix(name, "_R"));
}

static PprofFunction function_of(PprofReader *reader, const Pprof__Function *function) {
  const char *name = pprof_string(reader, function->name);
  const char *system_name = pprof_string(reader, function->system_name);
  const char *path = pprof_string(reader, function->filename);
  g_autofree char *subject = g_strdup_printf("%" PRId64 ":%s", function->start_line, path ?: "");
  char **part = name ? sole_remark(reader, REMARK_PART, name, subject) : NULL;
  return (PprofFunction){
      .function = {.name = !name || is_mangled(system_name) ? system_name : name,
                   .linkage_name = system_name ?: name,
                   .file = profile_add_file(reader->profile, part ? part[3] : path),
                   .line = line_number(function->start_line)},
      .file = profile_add_file(reader->profile, path),
      .id = NO_ID,
      .is_dropped = is_dropped(reader, name)};
}

bool pprof_visit_functions(const Pprof__Profile *run, void *data, GError **error) {
  PprofReader *reader = data;
  for (size_t i = 0; i < run->n_function; i++) {
    if (!id_map_add(&reader->function_ids, run->function[i]->id, reader->functions->len))
      return pprof_corrupt(reader->input, "a function's id is zero or repeated", error);
    PprofFunction entry = function_of(reader, run->function[i]);
    g_array_append_val(reader->functions, entry);
  }
  return true;
}

/* A function learns its module only from the locations that use it. */
static Id add_function(Profile *profile, PprofFunction *entry, Id module) {
  if (entry->id == NO_ID || entry->module != module) {
    Function function = entry->function;
    function.name = function.name ?: "[unknown]";
    const Module *home = module == NO_ID ? NULL : profile_module(profile, module);
    function.module_name = home && !g_str_equal(home->path, NO_PATH) ? module_name(home) : NULL;
    entry->id = profile_add_function(profile, &function);
    entry->module = module;
  }
  return entry->id;
}

static bool set_address(PprofReader *reader, const Pprof__Location *from, Location *location,
                        GError **error) {
  PprofMapping mapping = {.module = NO_ID, .address_kind = ADDRESS_ELF};
  if (from->mapping_id != 0) {
    Id index = id_map_find(&reader->mapping_ids, from->mapping_id);
    if (index == NO_ID)
      return pprof_corrupt(reader->input, "a location's mapping is missing", error);
    mapping = g_array_index(reader->mappings, PprofMapping, index);
  }
  location->module = mapping.module;
  if (from->address != 0) {
    location->address_kind = mapping.address_kind;
    location->address = from->address - mapping.bias;
  }
  return true;
}

/* Fills `frames`, and finds how many of the innermost ones drop_frames removes. */
static bool read_frames(PprofReader *reader, const Pprof__Location *from, Id module, GArray *frames,
                        guint *dropped, GError **error) {
  g_array_set_size(frames, 0);
  *dropped = 0;
  for (size_t i = 0; i < from->n_line; i++) {
    Id index = id_map_find(&reader->function_ids, from->line[i]->function_id);
    if (index == NO_ID)
      return pprof_corrupt(reader->input, "a line's function is missing", error);
    PprofFunction *entry = &g_array_index(reader->functions, PprofFunction, index);
    if (!entry->function.name && entry->file == NO_ID)
      continue;
    Frame frame = {.function = add_function(reader->profile, entry, module),
                   .file = entry->file,
                   .line = line_number(from->line[i]->line)};
    g_array_append_val(frames, frame);
    if (entry->is_dropped)
      *dropped = frames->len;
  }
  return true;
}

static bool add_location(PprofReader *reader, const Pprof__Location *from, GArray *frames,
                         GError **error) {
  if (!id_map_add(&reader->location_ids, from->id, reader->locations->len))
    return pprof_corrupt(reader->input, "a location's id is zero or repeated", error);
  Location location = {0};
  guint dropped;
  if (!set_address(reader, from, &location, error) ||
      !read_frames(reader, from, location.module, frames, &dropped, error))
    return false;
  PprofCut cut = dropped == 0 ? CUT_NOTHING : dropped < frames->len ? CUT_CALLEES : CUT_ITSELF;
  if (cut == CUT_CALLEES)
    g_array_remove_range(frames, 0, dropped);
  location.frames = (Frame *)frames->data;
  location.frame_count = frames->len;
  PprofLocation entry = {.location = profile_add_location(reader->profile, &location),
                         .frame_count = MAX(frames->len, 1),
                         .cut = cut};
  g_array_append_val(reader->locations, entry);
  return true;
}

bool pprof_visit_locations(const Pprof__Profile *run, void *data, GError **error) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  for (size_t i = 0; i < run->n_location; i++)
    if (!add_location(data, run->location[i], frames, error))
      return false;
  return true;
}
