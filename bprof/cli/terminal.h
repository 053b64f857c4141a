/* Messages and progress on standard error, and what a stream can show. */
#ifndef BPROF_CLI_TERMINAL_H
#define BPROF_CLI_TERMINAL_H

#include "report/table.h"

/* Starts to print notes. */
void terminal_start(bool is_quiet);

/* Call before printing anything that may share the screen with the progress line. */
void terminal_end_progress(void);

void print_error(const GError *error);

Screen screen_of(FILE *stream);

#endif
