/* One entry of a symbol table that names code. */
#ifndef BPROF_SYMBOL_SYMBOL_H
#define BPROF_SYMBOL_SYMBOL_H

#include <stdbool.h>
#include <stdint.h>

/* What ends the name of a linker stub. */
#define PLT_SUFFIX "@plt"

typedef struct {
  const char *name; /* as in the table, with any version or clone suffix */
  uint64_t start, end;
  bool is_sized; /* else `end` is a guess, or equal to `start` */
  bool is_local;
  bool is_typed; /* the table says that it is a function */
  bool is_weak;
  bool is_resolver; /* it only tells the loader which function bears its name */
  bool is_stub;     /* the linker's, named with PLT_SUFFIX */
  bool is_label;    /* a place inside the assembly function before it */
} Symbol;

#endif
