#include "append.h"

#include <string.h>

void append(char *buffer, size_t size, const char *text) {
  size_t end = strlen(buffer);
  while (*text && end + 1 < size)
    buffer[end++] = *text++;
  buffer[end] = '\0';
}

void append_number(char *buffer, size_t size, uint64_t number, unsigned base, int least_digits) {
  char digits[24] = "";
  char *first = digits + sizeof digits - 1;
  for (int count = 0; number || count < least_digits; count++, number /= base)
    *--first = "0123456789abcdef"[number % base];
  append(buffer, size, first);
}
