/* Who this process is, and which run it belongs to. */
#ifndef BMON_IDENTITY_H
#define BMON_IDENTITY_H

#include <stdbool.h>

/* Sets the run id, and joins a recording. Returns whether this program may be the run's first. */
bool identity_join_run(void);

/* Sets the host name and the command line. */
void identity_describe(void);

#endif
