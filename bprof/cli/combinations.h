/* Which options go together. */
#ifndef BPROF_CLI_COMBINATIONS_H
#define BPROF_CLI_COMBINATIONS_H

#include "cli/options.h"

/* A failure is a usage error. */
bool check_combination(const Options *options, GError **error);

#endif
