/* Programs rely on three things about the array that they start with, and the copy keeps them all:
 * clearenv and setenv do not free it; its first and last strings bound the room for a title; and
 * the auxiliary vector follows it. */
#include "environment.h"

#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

extern void *__libc_stack_end;

/* The size of the auxiliary vector at `place`, or 0 if that is not on the kernel's first stack. */
static size_t auxiliary_size(const void *place) {
  if ((uintptr_t)place < (uintptr_t)__libc_stack_end || (uintptr_t)place > getauxval(AT_RANDOM))
    return 0;
  const ElfW(auxv_t) *entries = place;
  size_t count = 1;
  while (entries[count - 1].a_type != AT_NULL)
    count++;
  return count * sizeof *entries;
}

static bool has_name(const char *entry, const char *name) {
  size_t size = strlen(name);
  return strncmp(entry, name, size) == 0 && entry[size] == '=';
}

void environment_set(const char *name, const char *value) {
  size_t count = 0;
  while (environ && environ[count])
    count++;
  size_t auxiliary = environ ? auxiliary_size(environ + count + 1) : 0;
  size_t text_at = (count + 2) * sizeof *environ + auxiliary + sizeof(ElfW(auxv_t));
  /* The static pointer keeps leak checkers quiet once the program has moved on to another array. */
  static char **volatile held;
  char **copy = held = calloc(text_at + strlen(name) + strlen(value) + 2, 1);
  if (!held)
    return;
  char *entry = (char *)copy + text_at;
  stpcpy(stpcpy(stpcpy(entry, name), "="), value);

  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (!has_name(environ[i], name))
      copy[kept++] = environ[i];
  size_t place = kept > 0 ? kept - 1 : 0;
  copy[kept] = copy[place];
  copy[place] = entry;
  if (auxiliary)
    memcpy(copy + kept + 2, environ + count + 1, auxiliary);
  environ = copy;
}
