/* The look-up tables behind profile_add_*. For model/ only. */
#ifndef BPROF_MODEL_TABLES_H
#define BPROF_MODEL_TABLES_H

#include "model/entries.h"

/* Each maps an entry, or what identifies it, to its id. */
typedef struct ProfileIndex {
  GHashTable *modules, *files, *functions, *locations, *label_sets, *traces, *threads, *comments;
} ProfileIndex;

ProfileIndex *profile_index_new(void);
void profile_index_free(ProfileIndex *index);

/* NO_ID if absent. */
Id index_find(GHashTable *index, const void *key);

/* Appends `entry` to `table`, which then owns it, and files its id under `key`. */
Id index_append(GHashTable *index, GPtrArray *table, const void *key, void *entry);

/* An interned string that is the same for equal modules. */
const char *module_key(const Module *module);

#endif
