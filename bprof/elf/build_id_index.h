/* Finds ELF files by their build id, whatever they are called. */
#ifndef BPROF_ELF_BUILD_ID_INDEX_H
#define BPROF_ELF_BUILD_ID_INDEX_H

#include <glib.h>

/* Appends a copy of the path of each file below `directory` that has this interned build id. Each
 * directory is read once for the life of the process, and links to directories are not followed. */
void add_paths_with_build_id(GPtrArray *paths, const char *directory, const char *build_id);

#endif
