/* What a report needs of the binaries. */
#ifndef BPROF_SYMBOL_SYMBOL_OPTIONS_H
#define BPROF_SYMBOL_SYMBOL_OPTIONS_H

#include <stdbool.h>

typedef struct {
  const char *const *debug_dirs; /* ends with NULL */
  /* If set, every source file that it accepts and that has code in the program or its libraries is
   * added to the profile with its code_lines, sampled or not. */
  bool (*wants_code_lines)(const char *path, void *data);
  /* Nothing that is shown needs the lines of code that wants_code_lines refuses, so the slow
   * separate debug files of system libraries may stay closed. */
  bool skip_system_lines;
  /* If set, the same holds once the shown metric has a cost in a file that it accepts. */
  bool (*outranks_system_lines)(const char *path, void *data);
  /* The output is worthless without lines, so a required module's unusable debug data is an error.
   * A plain lack of it only shows in the module's state. */
  bool needs_lines;
  bool lists_routines; /* add the instructions of each sampled function to the profile */
  bool keeps_mangled;  /* in the names of what those instructions call */
  void *data;
} SymbolOptions;

#endif
