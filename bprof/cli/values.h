/* The values of options. Each failure is a usage error that names the option. */
#ifndef BPROF_CLI_VALUES_H
#define BPROF_CLI_VALUES_H

#include "report/views.h"
#include "transform/filter.h"
#include "transform/stretch.h"

bool parse_number(const char *option, const char *text, unsigned least, unsigned most,
                  unsigned *number, GError **error);
bool parse_duration(const char *text, int64_t *duration_ns, GError **error);
bool parse_moment(const char *option, const char *text, Moment *moment, GError **error);
bool parse_sort(ViewOptions *view, const char *text, GError **error);
bool parse_limit(const char *text, double *percent, GError **error);

/* These two add to what the option was given before. */
bool parse_pattern(const char *option, const char *text, GRegex **pattern, GError **error);
bool parse_query(const char *option, const char *text, FrameQuery *query, GError **error);

#endif
