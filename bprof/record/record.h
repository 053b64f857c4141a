/* `bprof --record` and `--attach`: records a target, and leaves the run as one file. */
#ifndef BPROF_RECORD_RECORD_H
#define BPROF_RECORD_RECORD_H

#include "record/outcome.h"
#include "record/request.h"

#include <glib.h>

/* Both return the path of the profile, which the caller frees, or NULL with an error, or NULL alone
 * where a warning has said already that nothing can be recorded. */

/* The command inherits the caller's environment, descriptors, signal dispositions and mask. */
char *record_command(const RecordOptions *options, CommandOutcome *outcome, GError **error);

char *record_process(const RecordOptions *options, GError **error);

#endif
