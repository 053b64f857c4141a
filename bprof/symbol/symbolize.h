/* Completes a profile from its binaries: addresses become functions, files and lines. */
#ifndef BPROF_SYMBOL_SYMBOLIZE_H
#define BPROF_SYMBOL_SYMBOLIZE_H

#include "model/profile.h"

typedef struct {
  const char *const *debug_dirs; /* ends with NULL */
  /* If set, every source file that it accepts and that has code in the program or its libraries is
   * added to the profile with its code_lines, sampled or not. */
  bool (*wants_code_lines)(const char *path, void *data);
  /* Nothing that is shown needs the lines of code that wants_code_lines refuses, so the slow
   * separate debug files of system libraries may stay closed. */
  bool skip_system_lines;
  /* The output is worthless without lines, so a required module's unusable debug data is an error.
   * A plain lack of it only shows in the module's state. */
  bool needs_lines;
  bool lists_routines; /* add the instructions of each sampled function to the profile */
  bool keeps_mangled;  /* in the names of what those instructions call */
  void *data;
} SymbolOptions;

/* Gives frames to each location whose module is at hand, makes its address ADDRESS_ELF, and sets
 * each module's state. Frames from a reader stay where they have lines (but for perf's, which are
 * inexact), or where the binary knows no better. A required module that is missing or rebuilt is an
 * error; any other trouble that costs the user lines or names is one warning for each module. Names
 * are left mangled. Leaves move to the instruction that stalled, as machine_code.h says. */
bool symbolize(Profile *profile, const SymbolOptions *options, GError **error);

/* Gives C++, Rust and Fortran functions of any profile their readable names. */
void demangle_functions(Profile *profile);

/* The other way, for --no-demangle: each function that has a linkage name goes by it. */
void use_linkage_names(Profile *profile);

#endif
