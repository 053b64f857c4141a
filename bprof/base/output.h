/* A file that appears whole or not at all. */
#ifndef BPROF_BASE_OUTPUT_H
#define BPROF_BASE_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct Output Output;

/* NULL and "-" are standard output. That, devices and pipes are written in place. Ctrl-C is held
 * back while a temporary file exists, so that none is left behind. */
Output *output_open(const char *path, GError **error);

/* Write errors need no check here: output_close finds them. */
FILE *output_stream(Output *output);

/* Ends the writing without publishing, so that many files can be published together. */
bool output_close(Output *output, GError **error);

/* Closes if need be, and gives the file its name. */
bool output_publish(Output *output, GError **error);

/* Discards what was not published. */
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

#endif
