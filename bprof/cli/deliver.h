/* The end of the pipeline: annotates, prints a view, exports or serves. */
#ifndef BPROF_CLI_DELIVER_H
#define BPROF_CLI_DELIVER_H

#include "cli/options.h"

bool deliver(const Profile *profile, const Options *options, const SourceTree *tree,
             GError **error);

#endif
