/* Chooses which of the CORRECTION_ flags apply. One that only one side of a difference had would
 * show as a change in the program. */
#ifndef BPROF_CLI_CORRECTIONS_H
#define BPROF_CLI_CORRECTIONS_H

#include "model/profile.h"

/* Comes before symbolizing, and warns where it is too late. `base` may be NULL. */
void agree_on_corrections(Profile *profile, Profile *base, bool is_as_sampled);

#endif
