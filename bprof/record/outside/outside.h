/* The recorder that has the kernel take the samples, and unwinds the stacks that it copies. It
 * sends no signal and loads nothing into the program. doc/outside.md describes it. */
#ifndef BPROF_RECORD_OUTSIDE_OUTSIDE_H
#define BPROF_RECORD_OUTSIDE_OUTSIDE_H

#include "record/recorder.h"

/* Fails if the event's name is unknown. The kernel's refusals come when it starts. */
Recorder *outside_recorder_new(const RecordOptions *options, GError **error);

#endif
