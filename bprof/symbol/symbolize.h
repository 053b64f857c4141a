/* Completes a profile from its binaries: addresses become functions, files and lines. */
#ifndef BPROF_SYMBOL_SYMBOLIZE_H
#define BPROF_SYMBOL_SYMBOLIZE_H

#include "model/profile.h"
#include "symbol/symbol_options.h"

/* Gives frames to each location whose module is at hand, makes its address ADDRESS_ELF, and sets
 * each module's state. Frames from a reader stay where they have lines (but for perf's, which are
 * inexact), or where the binary knows no better. A required module that is missing or rebuilt is an
 * error; any other trouble that costs the user lines or names is one warning for each module. Names
 * are left mangled. Leaves move to the instruction that stalled, as machine_code.h says, and
 * stacks are mended, as calls.h says. */
bool symbolize(Profile *profile, const SymbolOptions *options, GError **error);

#endif
