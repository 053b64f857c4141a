/* Makes a profile smaller, as if it had been sampled less often. */
#ifndef BPROF_TRANSFORM_THIN_H
#define BPROF_TRANSFORM_THIN_H

#include "model/profile.h"

/* Keeps one sample in `period`, at `period` times the weight. A stack's remainder passes to the
 * next, and a stack that is left with none is dropped. The last remainder counts as unsampled. */
void thin_samples(Profile *profile, unsigned period);

#endif
