/* The table of hottest lines, for --lines and for the summary after annotating. */
#ifndef BPROF_REPORT_LINES_H
#define BPROF_REPORT_LINES_H

#include "report/views.h"

typedef enum { WHY_NEVER, WHY_IF_KNOWN, WHY_ALWAYS } WhyColumn;

/* The total, the table, and what the table leaves out. */
void print_hot_lines(const Totals *totals, const ViewOptions *options, WhyColumn why, FILE *out);

/* One sentence with the total, and the heaviest lines. */
void print_few_lines(const Totals *totals, Measure order, const char *title, guint count,
                     const Screen *screen, FILE *out);

#endif
