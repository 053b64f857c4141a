/* The names and facts of a profile, as the JSON that page/profile.js declares. */
#ifndef BPROF_WEB_DESCRIBE_H
#define BPROF_WEB_DESCRIBE_H

#include "source/source_text.h"
#include "web/catalog.h"
#include "web/printable.h"

/* Both are NULL where there is none. */
typedef struct {
  SourceText *text;
  const char *resource; /* the name under which the page finds it */
} ShownSource;

/* `sources` goes by the catalog's file numbers. */
json_t *describe_profile(const Catalog *catalog, const ShownSource *sources);

json_t *describe_source(const File *file, const SourceText *text);

#endif
