/* Reads DWARF's encodings from bytes that may be damaged. A read past the end gives 0 or NULL and
 * sets has_failed for good, so a caller checks once after many reads. */
#ifndef BPROF_ELF_CURSOR_H
#define BPROF_ELF_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  const uint8_t *next;
  size_t left;
  bool is_big_endian;
  bool has_failed;
} DwarfCursor;

static inline const uint8_t *dwarf_cursor_bytes(DwarfCursor *cursor, uint64_t size) {
  if (size > cursor->left || !cursor->next) {
    cursor->left = 0;
    cursor->has_failed = true;
    return NULL;
  }
  const uint8_t *bytes = cursor->next;
  cursor->next += size;
  cursor->left -= size;
  return bytes;
}

/* Consumes `size` bytes, and returns a cursor over them alone. */
static inline DwarfCursor dwarf_cursor_part(DwarfCursor *cursor, uint64_t size) {
  const uint8_t *bytes = dwarf_cursor_bytes(cursor, size);
  return (DwarfCursor){bytes, bytes ? size : 0, cursor->is_big_endian, cursor->has_failed};
}

static inline uint64_t dwarf_cursor_number(DwarfCursor *cursor, size_t size) {
  const uint8_t *bytes = dwarf_cursor_bytes(cursor, size);
  uint64_t number = 0;
  for (size_t i = 0; bytes && i < size; i++)
    number = number << 8 | bytes[cursor->is_big_endian ? i : size - 1 - i];
  return number;
}

/* A signed number comes in two's complement, ready for arithmetic that wraps. */
static inline uint64_t dwarf_cursor_leb128(DwarfCursor *cursor, bool is_signed) {
  uint64_t number = 0, shift = 0, byte;
  do {
    byte = dwarf_cursor_number(cursor, 1);
    if (shift < 64)
      number |= (byte & 0x7f) << shift;
    shift += 7;
  } while (byte & 0x80);
  return is_signed && shift < 64 && (byte & 0x40) ? number | UINT64_MAX << shift : number;
}

static inline uint64_t dwarf_cursor_uleb(DwarfCursor *cursor) {
  return dwarf_cursor_leb128(cursor, false);
}

static inline const char *dwarf_cursor_string(DwarfCursor *cursor) {
  size_t length = cursor->next ? strnlen((const char *)cursor->next, cursor->left) : 0;
  return (const char *)dwarf_cursor_bytes(cursor, length + 1);
}

#endif
