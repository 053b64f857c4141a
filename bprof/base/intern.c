#include "base/intern.h"

enum { BLOCK_SIZE = 1 << 16 };

const char *intern(const char *text) {
  static GMutex lock;
  static GStringChunk *strings;
  if (!text)
    return NULL;
  g_mutex_lock(&lock);
  if (!strings)
    strings = g_string_chunk_new(BLOCK_SIZE);
  const char *copy = g_string_chunk_insert_const(strings, text);
  g_mutex_unlock(&lock);
  return copy;
}
