/* From operands to one profile: find the files, read each, and sum them. */
#ifndef BPROF_CLI_LOAD_H
#define BPROF_CLI_LOAD_H

#include "cli/options.h"

/* The named executable, or a.out. Its path stays NULL where profiles are to name their own. */
bool identify_program(const Options *options, Module *program, GError **error);

/* `program` may be NULL in both, and the result is NULL on error. */
Profile *load_profiles(const Options *options, const Module *program, GError **error);
/* A base is usually of another build than `program`, and then keeps its own binaries. */
Profile *load_base(const Options *options, const Module *program, const Profile *current,
                   GError **error);

/* Finds what is wrong with --base while the run has cost nothing yet. */
bool check_base_before_recording(const Options *options, GError **error);

#endif
