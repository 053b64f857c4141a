/* Who this process is, and which run it belongs to. */
#ifndef BMON_IDENTITY_H
#define BMON_IDENTITY_H

#include <stdbool.h>

/* Sets the run id. Returns whether this program begins the run. */
bool identity_join_run(void);

/* Sets the host name and the command line. */
void identity_describe(void);

#endif
