/* Files that bprof knows but does not read. */
#ifndef BPROF_READ_FOREIGN_H
#define BPROF_READ_FOREIGN_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  const char *name;   /* completes "FILE is ..." */
  const char *remedy; /* "FILE" in it stands for the file's name */
} ForeignFormat;

/* The format that a file with these first bytes is in, or NULL. */
const ForeignFormat *foreign_format_of(const uint8_t *bytes, size_t size);

#endif
