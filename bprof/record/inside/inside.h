/* The recorder that preloads libbmon into a command, and collects the files that it leaves. */
#ifndef BPROF_RECORD_INSIDE_INSIDE_H
#define BPROF_RECORD_INSIDE_INSIDE_H

#include "record/publish.h"
#include "record/recorder.h"

Recorder *inside_recorder_new(const RecordOptions *options, const ProfileHome *home,
                              GError **error);

#endif
