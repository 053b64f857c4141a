/* Machine code, as the JSON that page/code.js declares. */
#ifndef BPROF_WEB_CODE_H
#define BPROF_WEB_CODE_H

#include "web/catalog.h"

#include <jansson.h>

/* For each of the catalog's routines, the lines that it has code of, as [file, first, last]. */
json_t *describe_routines(const Catalog *catalog);

/* The instructions of the routine with that number. */
json_t *describe_instructions(const Catalog *catalog, guint number);

#endif
