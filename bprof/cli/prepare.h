/* The pipeline up to analysis: load, symbolize, find sources, filter, and subtract a base. */
#ifndef BPROF_CLI_PREPARE_H
#define BPROF_CLI_PREPARE_H

#include "cli/options.h"

/* NULL on error. */
Profile *prepare_profile(const Options *options, SourceTree *tree, GError **error);

#endif
