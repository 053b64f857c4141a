/* The text of a .bprof file: a source, with a column or two in front of each line. */
#ifndef BPROF_REPORT_LISTING_H
#define BPROF_REPORT_LISTING_H

#include "analyze/totals.h"
#include "source/source_text.h"

#include <stdio.h>

typedef struct {
  Measure first; /* own or self */
  bool with_inclusive;
} ListingColumns;

/* `rows` is a list of the file's line rows. Those that are no line of `text` are left out. */
void print_listing(const Profile *profile, const File *file, const SourceText *text,
                   const GSList *rows, ListingColumns columns, FILE *out);

/* Whether the file at `path` is empty or starts as a listing does. */
bool looks_like_listing(const char *path);

#endif
