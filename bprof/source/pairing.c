#include "source/pairing.h"

#include "base/notes.h"
#include "model/rewrite.h"
#include "source/moves.h"
#include "source/paths.h"

typedef struct {
  const char *old_root, *new_root; /* interned; NULL if the sources have not moved */
} Move;

/* From each name to its only function, or to NULL if several have it. */
static GHashTable *functions_by_name(const Profile *profile) {
  GHashTable *named = g_hash_table_new(NULL, NULL);
  for (Id id = 0; id < profile->functions->len; id++) {
    Function *function = profile_function(profile, id);
    void *name = (void *)function->name;
    g_hash_table_insert(named, name, g_hash_table_contains(named, name) ? NULL : function);
  }
  return named;
}

static const char *root_of(const char *path, size_t length) {
  g_autofree char *root = length ? g_strndup(path, length) : g_strdup(*path == '/' ? "/" : ".");
  return intern(root);
}

/* What is left of two paths without the parts that they end with; no move if there are none. */
static Move move_between(const char *old, const char *now) {
  size_t old_length = strlen(old), new_length = strlen(now), same = 0, shared = 0;
  while (same < old_length && same < new_length &&
         old[old_length - same - 1] == now[new_length - same - 1])
    if (old[old_length - ++same] == '/')
      shared = same;
  if (shared == 0 || *old != '/')
    return (Move){0};
  return (Move){root_of(old, old_length - shared), root_of(now, new_length - shared)};
}

/* A file that both profiles have shows that a directory is still in use. */
static bool is_abandoned(const char *root, const Profile *base, const Profile *current) {
  for (Id id = 0; id < base->files->len; id++) {
    const File *file = profile_file(base, id);
    if (file->is_yours && path_below(file->path, root) &&
        profile_find_file(current, file->path) != NO_ID)
      return false;
  }
  return true;
}

/* The first function of the user's that the base has in a like-named file elsewhere tells. */
static Move find_move(const Profile *base, const Profile *current) {
  g_autoptr(GHashTable) before = functions_by_name(base);
  g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
  for (Id id = 0; id < current->functions->len; id++) {
    const Function *now = profile_function(current, id);
    const Function *old = g_hash_table_lookup(before, now->name);
    if (!old || old->file == NO_ID || now->file == NO_ID)
      continue;
    const char *old_path = profile_file(base, old->file)->path;
    const File *file = profile_file(current, now->file);
    if (!file->is_yours || profile_find_file(current, old_path) != NO_ID ||
        profile_find_file(base, file->path) != NO_ID)
      continue;
    Move move = move_between(old_path, file->path);
    if (move.old_root && g_hash_table_add(tried, (void *)move.old_root) &&
        is_abandoned(move.old_root, base, current))
      return move;
  }
  return (Move){0};
}

typedef struct {
  Move move;
  const Profile *base;
  SourceTree *tree;
} Mover;

static void move_file(File *file, void *data) {
  const Mover *mover = data;
  const char *rest = path_below(file->path, mover->move.old_root);
  g_autofree char *place = rest ? g_build_filename(mover->move.new_root, rest, NULL) : NULL;
  g_autofree char *path = place ? path_find_file(place) : NULL;
  if (!path)
    return;
  fingerprint_before_moving(mover->base, file);
  file->path = intern(path);
  file->is_found = true;
  file->is_yours = source_tree_claims(mover->tree, path);
}

void pair_files(Profile *base, const Profile *current, SourceTree *tree) {
  Move move = find_move(base, current);
  if (!move.old_root)
    return;
  note_info("comparing the base's sources in %s with those in %s", move.old_root, move.new_root);
  profile_rewrite_files(base, move_file, &(Mover){move, base, tree});
}

typedef struct {
  Profile *base;
  const Profile *current;
  const char *old_program, *new_program; /* interned module names, or NULL */
  GHashTable *before, *now;              /* as from functions_by_name */
} Pairing;

/* The executable that the user named, or else the only one; or NULL. */
static const char *program_name(const Profile *profile) {
  const char *name = NULL;
  unsigned count = 0;
  for (Id id = 0; id < profile->modules->len; id++) {
    const Module *module = profile_module(profile, id);
    if (module->is_required)
      return intern(module_name(module));
    if (module->is_program && ++count == 1)
      name = intern(module_name(module));
  }
  return count == 1 ? name : NULL;
}

static void pair_function(Function *function, void *data) {
  const Pairing *pairing = data;
  if (pairing->old_program && pairing->new_program &&
      function->module_name == pairing->old_program) {
    function->module_name = pairing->new_program;
    g_autofree char *label = g_strdup_printf("[%s]", pairing->new_program);
    if (function->is_unnamed)
      function->name = intern(label);
  }
  const Function *now = g_hash_table_lookup(pairing->now, function->name);
  if (!now || !g_hash_table_lookup(pairing->before, function->name) ||
      (now->file != NO_ID && function->file != NO_ID) ||
      (now->module_name && function->module_name && now->module_name != function->module_name))
    return;
  function->module_name = now->module_name;
  function->file = NO_ID;
  if (now->file != NO_ID)
    function->file =
        profile_add_file(pairing->base, profile_file(pairing->current, now->file)->path);
}

void pair_functions(Profile *base, const Profile *current) {
  g_autoptr(GHashTable) before = functions_by_name(base);
  g_autoptr(GHashTable) now = functions_by_name(current);
  profile_rewrite_functions(
      base, pair_function,
      &(Pairing){base, current, program_name(base), program_name(current), before, now});
}
