#include "model/module.h"

#include <string.h>

bool module_is_identified(const Module *module) {
  return module->build_id || module->file_size;
}

bool module_same_build(const Module *a, const Module *b) {
  if (a->build_id || b->build_id)
    return a->build_id && b->build_id && strcmp(a->build_id, b->build_id) == 0;
  if (!a->file_size || a->file_size != b->file_size)
    return false;
  return a->code_hash && b->code_hash ? a->code_hash == b->code_hash : a->mtime_ns == b->mtime_ns;
}

const char *module_name(const Module *module) {
  const char *slash = strrchr(module->path, '/');
  return slash ? slash + 1 : module->path;
}
