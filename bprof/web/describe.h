/* The names and facts of a profile, as the JSON that page/profile.js declares. */
#ifndef BPROF_WEB_DESCRIBE_H
#define BPROF_WEB_DESCRIBE_H

#include "source/text.h"
#include "web/catalog.h"

#include <jansson.h>

/* `texts` goes by the catalog's file numbers, and has NULL for a file that is not shown. */
json_t *describe_profile(const Catalog *catalog, SourceText *const *texts);

json_t *describe_source(const File *file, const SourceText *text);

/* A user's text, written as the text views write it. */
json_t *printable_json(const char *text);

#endif
