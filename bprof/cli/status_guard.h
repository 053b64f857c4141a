/* Makes bprof end with a recorded command's status, even where bprof itself goes wrong. */
#ifndef BPROF_CLI_STATUS_GUARD_H
#define BPROF_CLI_STATUS_GUARD_H

#include "record/record.h"

/* From now on a closed pipe or a file size limit only makes a write fail. A crash, or a lack of
 * memory, waits for the command if need be and exits with its status. The command inherits none of
 * this. Returns the outcome to record into, which lasts for ever. */
CommandOutcome *guard_command_status(void);

#endif
