/* An executable or shared library, and what tells one build of it from another. */
#ifndef BPROF_MODEL_MODULE_H
#define BPROF_MODEL_MODULE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  MODULE_UNEXAMINED,
  MODULE_HAS_LINES,
  MODULE_NO_LINES, /* found, but without usable debug data */
  MODULE_MISSING,
  MODULE_REBUILT,
} ModuleState;

typedef struct {
  const char *path;     /* or a name in brackets, such as "[vdso]" */
  const char *build_id; /* lower-case hex; NULL if it has none or the profile does not say */
  uint64_t file_size;   /* these three are as in bmon_format.h; 0 is unknown */
  int64_t mtime_ns;
  uint64_t code_hash;
  uint8_t pointer_size; /* with the byte order, known only for a file that was opened */
  bool is_big_endian;
  bool is_program;           /* the executable of a profiled process */
  bool is_required;          /* a report is worthless without it, so its faults are errors */
  bool has_bare_addresses;   /* its recorder named nothing, and counts on the file being at hand */
  bool has_binned_addresses; /* each stands for a few bytes, and so for no one instruction */
  bool is_aarch64;           /* known only for a file that was opened */
  ModuleState state;
} Module;

/* Whether there is anything to tell this build from another by. */
bool module_is_identified(const Module *module);

/* True only where both are identified, and as the same build. Paths play no part. */
bool module_same_build(const Module *a, const Module *b);

/* The last part of the path. */
const char *module_name(const Module *module);

#endif
