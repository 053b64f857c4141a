#include "web/resources.h"

#include "web/columns.h"
#include "web/describe.h"

static void resource_free(void *data) {
  Resource *resource = data;
  g_free(resource->name);
  g_bytes_unref(resource->bytes);
  g_free(resource);
}

static void add_bytes(GPtrArray *resources, const char *name, bool is_json, GBytes *bytes) {
  Resource *resource = g_new(Resource, 1);
  *resource = (Resource){g_strdup(name), is_json, bytes};
  g_ptr_array_add(resources, resource);
}

static int append_text(const char *text, size_t size, void *string) {
  g_string_append_len(string, text, (gssize)size);
  return 0;
}

/* Takes `json` over. */
static void add_json(GPtrArray *resources, const char *name, json_t *json) {
  GString *text = g_string_new(NULL);
  json_dump_callback(json, append_text, text, JSON_COMPACT);
  json_decref(json);
  add_bytes(resources, name, true, g_string_free_to_bytes(text));
}

/* The only place where the viewer reads a file. NULL if it is not the user's, or unreadable. */
static SourceText *add_source(GPtrArray *resources, const File *file, guint number) {
  if (!file->is_yours)
    return NULL;
  g_autoptr(GError) error = NULL;
  g_autofree char *name = g_strdup_printf("source/%u", number);
  SourceText *text = source_text_load(file->path, &error);
  add_json(resources, name,
           text ? describe_source(file, text)
                : json_pack("{so}", "error", printable_json(error->message)));
  return text;
}

GPtrArray *resources_new(const Profile *profile) {
  GPtrArray *resources = g_ptr_array_new_with_free_func(resource_free);
  g_autoptr(Catalog) catalog = catalog_new(profile);
  guint file_count = catalog->files.ids->len;
  g_autofree SourceText **texts = g_new(SourceText *, file_count);
  for (guint i = 0; i < file_count; i++)
    texts[i] = add_source(resources, profile_file(profile, id_at(&catalog->files, i)), i);
  add_json(resources, "profile.json", describe_profile(catalog, texts));
  add_bytes(resources, "stacks.bin", false, catalog_columns(catalog));
  for (guint i = 0; i < file_count; i++)
    g_clear_pointer(&texts[i], source_text_free);
  return resources;
}
