#include "elf/build_id_index.h"

#include "base/intern.h"
#include "elf/elf_file.h"

#include <fts.h>

/* From a build id to a list of interned paths. */
static GHashTable *read_directory(const char *directory) {
  GHashTable *index = g_hash_table_new(NULL, NULL);
  FTS *tree = fts_open((char *[]){(char *)directory, NULL},
                       FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
  for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
    g_autoptr(ElfFile) file = entry->fts_info == FTS_F || entry->fts_info == FTS_SL
                                  ? elf_file_open(entry->fts_path, NULL)
                                  : NULL;
    if (file && file->build_id)
      g_hash_table_insert(
          index, (void *)file->build_id,
          g_slist_prepend(g_hash_table_lookup(index, file->build_id), (void *)intern(file->path)));
  }
  if (tree)
    fts_close(tree);
  return index;
}

void add_paths_with_build_id(GPtrArray *paths, const char *directory, const char *build_id) {
  static GHashTable *indexes;
  if (!indexes)
    indexes = g_hash_table_new(NULL, NULL);
  directory = intern(directory);
  if (!g_hash_table_contains(indexes, directory))
    g_hash_table_insert(indexes, (void *)directory, read_directory(directory));
  GHashTable *index = g_hash_table_lookup(indexes, directory);
  for (const GSList *link = g_hash_table_lookup(index, build_id); link; link = link->next)
    g_ptr_array_add(paths, g_strdup(link->data));
}
