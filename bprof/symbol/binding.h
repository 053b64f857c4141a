/* The executable that the user names. */
#ifndef BPROF_SYMBOL_BINDING_H
#define BPROF_SYMBOL_BINDING_H

#include "model/profile.h"

/* Describes the ELF file at `path`, which stays as the user wrote it. Strings are interned. */
bool program_identify(const char *path, Module *program, GError **error);

/* Points the module of one input profile that is this program (or library) at the named file, and
 * makes it required. Fails if the profile is of another program, or of an earlier build. A profile
 * that needs no binary, as folded stacks or a pprof file with lines, passes as it is. */
bool program_bind(Profile *profile, const Module *program, GError **error);

#endif
