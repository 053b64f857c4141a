#include "source/freshness.h"

#include "base/modification_time.h"
#include "base/notes.h"

#include <stdio.h>

enum { NAMES_SHOWN = 3 };

/* "a.c, b.c, c.c and 4 more" */
static char *list_paths(const GPtrArray *paths) {
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < MIN(paths->len, NAMES_SHOWN); i++) {
    const char *separator = i == 0 ? "" : i + 1 == paths->len ? " and " : ", ";
    g_string_append_printf(list, "%s%s", separator, (const char *)paths->pdata[i]);
  }
  if (paths->len > NAMES_SHOWN)
    g_string_append_printf(list, " and %u more", paths->len - NAMES_SHOWN);
  return g_string_free(list, FALSE);
}

void warn_of_missing_sources(const GPtrArray *paths) {
  if (paths->len == 0)
    return;
  g_autofree char *list = list_paths(paths);
  note_warning("the %s %s %s missing; if moved, use -d or --source-map=OLD=NEW",
               paths->len == 1 ? "source" : "sources", list, paths->len == 1 ? "is" : "are");
}

/* A file that cannot be read is left for its reader to report. */
static bool has_other_checksum(const File *file) {
  FILE *stream = fopen(file->path, "rbe");
  if (!stream)
    return false;
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
  guchar block[BUFSIZ];
  for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0;)
    g_checksum_update(checksum, block, (gssize)size);
  fclose(stream);
  return !g_str_equal(g_checksum_get_string(checksum), file->md5);
}

static bool is_newer_than_build(const File *file) {
  struct stat status;
  return file->built_ns && stat(file->path, &status) == 0 &&
         modification_ns(&status) > file->built_ns;
}

void warn_of_edited_sources(Profile *profile, GHashTable *reported) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  bool is_certain = true;
  for (Id id = 0; id < profile->files->len; id++) {
    File *file = profile_file(profile, id);
    file->is_edited =
        file->is_yours && (file->md5 ? has_other_checksum(file) : is_newer_than_build(file));
    if (file->is_edited && g_hash_table_add(reported, (void *)file->path)) {
      g_ptr_array_add(paths, (char *)file->path);
      is_certain = is_certain && file->md5;
    }
  }
  if (paths->len == 0)
    return;
  g_autofree char *list = list_paths(paths);
  note_warning("%s %s %s after the program was built, so times may stand on the wrong lines; "
               "build and run it again",
               list, paths->len == 1 ? "was" : "were", is_certain ? "edited" : "edited or touched");
}
