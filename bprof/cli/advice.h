/* Explains why there is nothing to show, and what to do about it. */
#ifndef BPROF_CLI_ADVICE_H
#define BPROF_CLI_ADVICE_H

#include "cli/options.h"

/* Warns of a profile with no samples, or with too few to rank lines by. */
void warn_if_empty(const Profile *profile, const Options *options);

/* Always fails: says why none of the user's sources is in the program. */
bool explain_no_sources(const Profile *profile, GError **error);

/* Warns where the only clock may have been in step with the program. */
void warn_if_in_step(const Profile *profile);

/* For a view of lines: says so if the recorded program has none. */
void advise_debug_build(const Profile *profile);

#endif
