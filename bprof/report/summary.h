/* What follows annotating: the files read and written, and the hottest lines. */
#ifndef BPROF_REPORT_SUMMARY_H
#define BPROF_REPORT_SUMMARY_H

#include "report/listing.h"
#include "report/views.h"

void print_summary(const Totals *totals, const GPtrArray *written, ListingColumns columns,
                   const ViewOptions *options, FILE *out);

#endif
