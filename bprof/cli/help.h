/* What --help prints. */
#ifndef BPROF_CLI_HELP_H
#define BPROF_CLI_HELP_H

extern const char HELP[];

#endif
