/* The sentences around a table: how much was measured, and what the table does not show. */
#ifndef BPROF_REPORT_OVERVIEW_H
#define BPROF_REPORT_OVERVIEW_H

#include "analyze/totals.h"
#include "report/table.h"

/* Such as "CPU time" or "alloc_space (bytes)". The caller frees it. */
char *describe_metric(const Metric *metric);

/* Such as "1.20 s", or for the heap "3.10 MiB (2.20 MiB to 4.30 MiB)". The caller frees it. */
char *describe_total(const Totals *totals);

void print_total(const Totals *totals, const Screen *screen, FILE *out);

/* Time that was not sampled, or that has no whole stack. */
void print_losses(const Totals *totals, const Screen *screen, FILE *out);

#endif
