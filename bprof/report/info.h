/* Words that --info has in common as text and as JSON. */
#ifndef BPROF_REPORT_INFO_H
#define BPROF_REPORT_INFO_H

#include "model/profile.h"

/* These two are NULL where the profile does not say. */
const char *profile_command(const Profile *profile);
const char *profile_clock(const Profile *profile);

const char *module_state_name(ModuleState state);

/* "libbmon" or "outside"; "mixed" for a sum of both; NULL for another tool's profile. */
const char *profile_recorder(const Profile *profile);

#endif
