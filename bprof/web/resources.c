#include "web/resources.h"

#include "web/code.h"
#include "web/columns.h"
#include "web/describe.h"

static void resource_free(void *data) {
  Resource *resource = data;
  g_free(resource->name);
  g_bytes_unref(resource->bytes);
  g_free(resource);
}

/* Takes the name and the bytes over. */
static void add_resource(GPtrArray *resources, char *name, bool is_json, GBytes *bytes) {
  Resource *resource = g_new(Resource, 1);
  *resource = (Resource){name, is_json, bytes};
  g_ptr_array_add(resources, resource);
}

static int append_text(const char *text, size_t size, void *string) {
  g_string_append_len(string, text, (gssize)size);
  return 0;
}

/* Frees `json`. */
static GBytes *json_to_bytes(json_t *json) {
  GString *text = g_string_new(NULL);
  json_dump_callback(json, append_text, text, JSON_COMPACT);
  json_decref(json);
  return g_string_free_to_bytes(text);
}

/* The only place where the viewer reads a file. */
static ShownSource add_source(GPtrArray *resources, const File *file, guint number) {
  if (!file->is_yours)
    return (ShownSource){0};
  g_autoptr(GError) error = NULL;
  SourceText *text = source_text_load(file->path, &error);
  GBytes *bytes = json_to_bytes(text ? describe_source(file, text)
                                     : json_pack("{so}", "error", printable_json(error->message)));
  /* The hash keeps a page left open from showing its old costs beside a newer server's text. */
  char *name = g_strdup_printf("source/%u-%08x", number, g_bytes_hash(bytes));
  add_resource(resources, name, true, bytes);
  return (ShownSource){text, name};
}

/* As for a source, each name holds a hash. */
static void add_code(GPtrArray *resources, const Catalog *catalog, json_t *description) {
  json_t *names = json_array();
  for (guint i = 0; i < catalog->routines.ids->len; i++) {
    GBytes *bytes = json_to_bytes(describe_instructions(catalog, i));
    char *name = g_strdup_printf("code/%u-%08x", i, g_bytes_hash(bytes));
    json_array_append_new(names, json_string(name));
    add_resource(resources, name, true, bytes);
  }
  json_object_set_new(description, "routineResources", names);
  json_object_set_new(description, "routineSpans", describe_routines(catalog));
}

GPtrArray *resources_new(const Profile *profile, CodeExtent extent) {
  GPtrArray *resources = g_ptr_array_new_with_free_func(resource_free);
  g_autoptr(Catalog) catalog = catalog_new(profile, extent);
  guint file_count = catalog->files.ids->len;
  g_autofree ShownSource *sources = g_new(ShownSource, file_count);
  for (guint i = 0; i < file_count; i++)
    sources[i] = add_source(resources, profile_file(profile, id_at(&catalog->files, i)), i);
  json_t *description = describe_profile(catalog, sources);
  add_code(resources, catalog, description);
  add_resource(resources, g_strdup("profile.json"), true, json_to_bytes(description));
  for (Id id = 0; id < profile->metrics->len; id++)
    if (metric_has_times(profile_metric(profile, id)))
      add_resource(resources, g_strdup_printf("times-%u.bin", id), false,
                   event_columns(profile_metric(profile, id)));
  add_resource(resources, g_strdup("stacks.bin"), false, catalog_columns(catalog));
  for (guint i = 0; i < file_count; i++)
    g_clear_pointer(&sources[i].text, source_text_free);
  return resources;
}
