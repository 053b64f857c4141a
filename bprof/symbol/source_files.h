/* Enters the source files and functions of one module in a profile. */
#ifndef BPROF_SYMBOL_SOURCE_FILES_H
#define BPROF_SYMBOL_SOURCE_FILES_H

#include "model/profile.h"
#include "symbol/symbol_options.h"

typedef struct {
  Profile *profile;
  const Module *module;
  int64_t built_ns;
} SourceFiles;

/* Whether a module came with the system, and is not what the user asked about. */
bool module_is_system(const Module *module);

/* Whether its relative source paths say nothing about the user's directories, as libc's do. */
static inline bool module_has_foreign_paths(const Module *module) {
  return module_is_system(module) && !module->is_program;
}

/* The path by which the profile knows a file. A foreign relative path
 * becomes "[libc.so.6]/malloc/malloc.c". The caller frees it. */
char *source_files_path(const SourceFiles *files, const char *path);

/* Passes the files of a location's frames through source_files_path. */
void source_files_qualify(const SourceFiles *files, Id location);

/* `path` is from source_files_path, or NULL for NO_ID. `md5` is interned, or NULL. */
Id source_files_add(const SourceFiles *files, const char *path, const char *md5);

/* Returns room for `count` more of a file's code_lines, which the caller fills at once. */
uint32_t *source_files_add_lines(const SourceFiles *files, Id file, guint count);

/* Completes `function` with the module's name. */
Id source_files_add_function(const SourceFiles *files, Function function);

/* The function that an ELF symbol belongs to. */
Id source_files_add_symbol(const SourceFiles *files, const char *symbol, Id file, uint32_t line);

#endif
