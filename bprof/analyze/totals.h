/* The shown metric by line and by function. Every view takes its numbers from here. */
#ifndef BPROF_ANALYZE_TOTALS_H
#define BPROF_ANALYZE_TOTALS_H

#include "analyze/line_key.h"
#include "analyze/noise.h"

typedef enum { MEASURE_SELF, MEASURE_OWN, MEASURE_INCLUSIVE, MEASURE_COUNT } Measure;

/* A function, or a line as line_key.h has it. A line's row names its heaviest function. */
typedef struct {
  Id function;
  Id file;       /* or NO_ID */
  uint32_t line; /* a function's first; or 0 */
  Id location;   /* of a line row of nameless code; else NO_ID */
  Tally cost[MEASURE_COUNT];
  int64_t calls; /* where the profile has arcs: of a function, recursion included; or by a line */
} Row;

typedef struct {
  const Profile *profile; /* borrowed */
  Tally total;
  Noise noise;
  Tally outside;   /* with no frame in the user's sources */
  Tally truncated; /* with outer frames missing */
  double scale;    /* the weight that is 100%: the base's, or else the sum of absolute weights */
  bool inclusive_is_estimate; /* there are no stacks, so it was spread along counted calls */
  GArray *functions;          /* Row by function id; some may be empty */
  GArray *lines;              /* Row, in an order that no metric changes; empty unless asked for */
  Id *trace_lines;            /* read it with line_row_of_trace */
} Totals;

typedef enum { TOTALS_BY_FUNCTION, TOTALS_BY_LINE_TOO } TotalsDetail;

Totals *totals_new(const Profile *profile, TotalsDetail detail);
void totals_free(Totals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Totals, totals_free)

/* Pointers to the rows that have any cost or calls, the largest absolute weight first. */
GPtrArray *totals_rank(const Totals *totals, GArray *rows, Measure measure);

static inline Id line_row_id(const Totals *totals, const Row *row) {
  return row - (const Row *)totals->lines->data;
}

/* The line row that has a trace's self or own cost, or NO_ID. Needs TOTALS_BY_LINE_TOO. */
static inline Id line_row_of_trace(const Totals *totals, Id trace, Measure measure) {
  return totals->trace_lines[2 * (size_t)trace + (measure == MEASURE_OWN)] - 1;
}

bool row_is_yours(const Profile *profile, const Row *row);

/* Whether any trace has a frame in the user's sources. */
bool totals_have_own(const Totals *totals);

#endif
