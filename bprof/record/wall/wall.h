/* The recorder of waiting time. It looks at the target's threads through /proc, beside either
 * sampler, and adds the metric "wall" to the sampler's profile. */
#ifndef BPROF_RECORD_WALL_WALL_H
#define BPROF_RECORD_WALL_WALL_H

#include "record/recorder.h"

/* NULL, with a warning, where the kernel does not tell enough. The sampler is asked about pauses
 * until this recorder stops. */
Recorder *wall_recorder_new(const RecordOptions *options, Recorder *sampler);

#endif
