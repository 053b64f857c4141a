/* The samples and stacks, as arrays that the page uses without parsing. */
#ifndef BPROF_WEB_COLUMNS_H
#define BPROF_WEB_COLUMNS_H

#include "web/catalog.h"

/* Little-endian doubles and then 32-bit integers, in the order that page/profile.js reads. */
GBytes *catalog_columns(const Catalog *catalog);

/* The same for when a metric's values arose, which page/times.js reads. */
GBytes *event_columns(const Metric *metric);

#endif
