#include "source/tree.h"

#include "base/errors.h"
#include "model/rewrite.h"
#include "source/freshness.h"
#include "source/paths.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
  char *old_prefix; /* normalized; "." stands for every relative path */
  char *new_prefix; /* real */
} SourceMap;

typedef struct {
  const char *path; /* interned */
  bool is_found;
  bool is_claimed;
} Whereabouts;

struct SourceTree {
  GPtrArray *roots;     /* real paths: the current directory, then each -d */
  const char *project;  /* interned; if set, it is also the last of the roots */
  GArray *maps;         /* SourceMap */
  GHashTable *known;    /* a path as it was named, to its Whereabouts */
  GHashTable *reported; /* the interned paths that a warning has named */
};

static bool add_root(SourceTree *tree, const char *directory, GError **error) {
  char *path = realpath(directory, NULL);
  if (!path)
    return fail(error, "cannot use the directory %s: %s", directory, g_strerror(errno));
  g_ptr_array_add(tree->roots, path);
  if (!g_file_test(path, G_FILE_TEST_IS_DIR))
    return fail(error, "%s is not a directory; give -d the one that holds the sources", directory);
  return true;
}

static bool add_map(SourceTree *tree, const char *text, GError **error) {
  const char *equals = strchr(text, '=');
  if (!equals || !equals[1])
    return fail_usage(error, "--source-map=%s is not of the form OLD=NEW", text);
  g_autofree char *old_prefix = g_strndup(text, equals - text);
  SourceMap map = {.new_prefix = realpath(equals + 1, NULL)};
  if (!map.new_prefix)
    return fail(error, "cannot use %s for --source-map: %s", equals + 1, g_strerror(errno));
  map.old_prefix = path_normalize(old_prefix);
  g_array_append_val(tree->maps, map);
  return true;
}

static void clear_map(void *map) {
  g_free(((SourceMap *)map)->old_prefix);
  free(((SourceMap *)map)->new_prefix);
}

SourceTree *source_tree_new(const char *const *directories, const char *const *maps,
                            GError **error) {
  g_autoptr(SourceTree) tree = g_new(SourceTree, 1);
  *tree = (SourceTree){.roots = g_ptr_array_new_with_free_func(free),
                       .maps = g_array_new(FALSE, FALSE, sizeof(SourceMap)),
                       .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       .reported = g_hash_table_new(NULL, NULL)};
  g_array_set_clear_func(tree->maps, clear_map);
  if (!add_root(tree, ".", error))
    return NULL;
  for (; directories && *directories; directories++)
    if (!add_root(tree, *directories, error))
      return NULL;
  for (; maps && *maps; maps++)
    if (!add_map(tree, *maps, error))
      return NULL;
  return g_steal_pointer(&tree);
}

void source_tree_free(SourceTree *tree) {
  g_ptr_array_unref(tree->roots);
  g_array_unref(tree->maps);
  g_hash_table_unref(tree->known);
  g_hash_table_unref(tree->reported);
  g_free(tree);
}

/* The part of a real path below the first root that makes it the user's, or NULL. */
static const char *below_root(const SourceTree *tree, const char *path) {
  for (guint i = 0; i < tree->roots->len; i++) {
    const char *root = tree->roots->pdata[i], *rest = path_below(path, root);
    bool is_named = i > 0 && g_strcmp0(root, tree->project) != 0;
    if (!rest || (path_is_system_header(path) && !(is_named && path_is_system_header(root))))
      continue;
    if (!g_str_equal(root, "/") || !path_is_system_state(path))
      return rest;
  }
  return NULL;
}

/* symbol/ puts a system library's name in brackets ahead of its relative paths. Compilers name
 * code that has no file "<built-in>" and the like. */
static bool may_be_relative_to_roots(const char *path) {
  return !g_path_is_absolute(path) && *path != '[' && *path != '<';
}

static void add_mapped(const SourceTree *tree, const char *path, GPtrArray *places) {
  g_autofree char *normal = path_normalize(path);
  for (guint i = 0; i < tree->maps->len; i++) {
    const SourceMap *map = &g_array_index(tree->maps, SourceMap, i);
    const char *rest = path_below(normal, map->old_prefix);
    if (g_str_equal(map->old_prefix, ".") && may_be_relative_to_roots(normal))
      rest = normal;
    if (rest)
      g_ptr_array_add(places, g_build_filename(map->new_prefix, rest, NULL));
  }
}

static void add_below_roots(const SourceTree *tree, const char *path, GPtrArray *places) {
  for (guint i = 0; i < tree->roots->len; i++)
    g_ptr_array_add(places, g_build_filename(tree->roots->pdata[i], path, NULL));
}

/* The absolute paths at which a file may be, the likeliest first. */
static GPtrArray *list_places(const SourceTree *tree, const char *path) {
  GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
  add_mapped(tree, path, places);
  if (g_path_is_absolute(path))
    g_ptr_array_add(places, g_strdup(path));
  if (!may_be_relative_to_roots(path))
    return places;
  add_below_roots(tree, path, places);
  /* -fdebug-prefix-map=$PWD=. turns both $PWD/build and $PWD/src/a.c into relative paths, which
   * joined are ./build/./src/a.c. */
  const char *restart = g_str_has_prefix(path, "./") ? g_strrstr(path, "/./") : NULL;
  if (restart) {
    add_mapped(tree, restart + 1, places);
    add_below_roots(tree, restart + 1, places);
  }
  return places;
}

static Whereabouts search(const SourceTree *tree, const char *path) {
  g_autoptr(GPtrArray) places = list_places(tree, path);
  for (guint i = 0; i < places->len; i++) {
    g_autofree char *real = path_find_file(places->pdata[i]);
    if (real)
      return (Whereabouts){intern(real), true, below_root(tree, real)};
  }
  g_autofree char *normal = path_normalize(path);
  if (places->len == 0 || g_str_has_suffix(normal, ">"))
    return (Whereabouts){.path = intern(normal)};
  g_autofree char *expected = path_expected(places->pdata[0]);
  return (Whereabouts){.path = intern(normal), .is_claimed = below_root(tree, expected)};
}

static const Whereabouts *locate(SourceTree *tree, const char *path) {
  Whereabouts *whereabouts = g_hash_table_lookup(tree->known, path);
  if (!whereabouts) {
    whereabouts = g_new(Whereabouts, 1);
    *whereabouts = search(tree, path);
    g_hash_table_insert(tree->known, g_strdup(path), whereabouts);
  }
  return whereabouts;
}

bool source_tree_claims(SourceTree *tree, const char *path) {
  return locate(tree, path)->is_claimed;
}

bool source_tree_is_yours(SourceTree *tree, const char *path) {
  const Whereabouts *whereabouts = locate(tree, path);
  return whereabouts->is_found && whereabouts->is_claimed;
}

static void place_file(File *file, void *tree) {
  const Whereabouts *whereabouts = locate(tree, file->path);
  file->is_yours = source_tree_is_yours(tree, file->path);
  file->is_found = whereabouts->is_found;
  file->path = whereabouts->path;
}

void source_tree_place(SourceTree *tree, Profile *profile) {
  profile_rewrite_files(profile, place_file, tree);
}

typedef struct {
  SourceTree *tree;
  GPtrArray *missing;
} Resolution;

/* Another profiler's relative path may be that of any library, so its absence is no news. */
static void resolve_file(File *file, void *data) {
  Resolution *resolution = data;
  bool is_claimed = source_tree_claims(resolution->tree, file->path);
  place_file(file, resolution->tree);
  if (is_claimed && !file->is_found && (file->built_ns || g_path_is_absolute(file->path)) &&
      g_hash_table_add(resolution->tree->reported, (void *)file->path))
    g_ptr_array_add(resolution->missing, (void *)file->path);
}

void source_tree_resolve(SourceTree *tree, Profile *profile) {
  g_autoptr(GPtrArray) missing = g_ptr_array_new();
  profile_rewrite_files(profile, resolve_file, &(Resolution){tree, missing});
  warn_of_missing_sources(missing);
  warn_of_edited_sources(profile, tree->reported);
}

const char *source_tree_relative(const SourceTree *tree, const char *path) {
  const char *rest = below_root(tree, path);
  return rest ? rest : path;
}

void source_tree_adopt(SourceTree *tree, const char *root) {
  tree->project = intern(root);
  g_ptr_array_add(tree->roots, strdup(root));
  g_hash_table_remove_all(tree->known);
}

const char *source_tree_project(const SourceTree *tree) {
  return tree->project;
}

bool source_tree_may_annotate(const SourceTree *tree, const char *path) {
  return !tree->project || path_below(path, tree->roots->pdata[0]);
}
