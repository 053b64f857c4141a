/* Where source files are now, and which of them are the user's. */
#ifndef BPROF_SOURCE_TREE_H
#define BPROF_SOURCE_TREE_H

#include "model/profile.h"

typedef struct SourceTree SourceTree;

/* `directories` are the -d options and `maps` the --source-map ones, as OLD=NEW. Both end with
 * NULL. A directory that does not exist is an error. */
SourceTree *source_tree_new(const char *const *directories, const char *const *maps,
                            GError **error);
void source_tree_free(SourceTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceTree, source_tree_free)

/* Makes the sources below a project's root the user's too, though they get no copies. Files that
 * were placed before must be placed again. */
void source_tree_adopt(SourceTree *tree, const char *root);

/* That root, or NULL. */
const char *source_tree_project(const SourceTree *tree);

/* Whether a resolved path is below the current or a -d directory, where copies may be written. */
bool source_tree_may_annotate(const SourceTree *tree, const char *path);

/* Whether a path, as DWARF names it, is one of the user's sources, or would be if it existed. */
bool source_tree_claims(SourceTree *tree, const char *path);

/* Whether it is claimed, and found too. */
bool source_tree_is_yours(SourceTree *tree, const char *path);

/* Gives each file of the profile its real path, is_found and is_yours. */
void source_tree_place(SourceTree *tree, Profile *profile);

/* The same, with one warning of the user's sources that are missing, and one of those that were
 * edited after the build. */
void source_tree_resolve(SourceTree *tree, Profile *profile);

/* The part of a user's resolved path below the current or -d directory that holds it. */
const char *source_tree_relative(const SourceTree *tree, const char *path);

#endif
