/* The views, as text and as JSON. Errors of the stream are the caller's to find. */
#ifndef BPROF_REPORT_VIEWS_H
#define BPROF_REPORT_VIEWS_H

#include "analyze/uncertainty.h"
#include "report/table.h"

enum { DEFAULT_ROWS = -1, ALL_ROWS = 0 };

typedef struct {
  bool has_sort; /* else each view has an order of its own */
  Measure sort;
  int rows; /* or one of the two above */
  bool shows_why;
  const GArray *functions; /* from choose_functions, for --list and --asm */
  Screen screen;
} ViewOptions;

typedef void View(const Profile *profile, const ViewOptions *options, FILE *out);

View print_lines, print_flat, print_graph, print_stacks, print_info, print_timeline;
View json_lines, json_flat, json_graph, json_stacks, json_info, json_timeline;
View print_function_source, json_function_source, print_assembly, json_assembly;

/* The hottest lines as a compiler's warnings, which editors know how to follow. */
View print_quickfix;

#endif
