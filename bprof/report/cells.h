/* The pieces that the text views share. The caller frees each string. */
#ifndef BPROF_REPORT_CELLS_H
#define BPROF_REPORT_CELLS_H

#include "analyze/waiting.h"
#include "report/views.h"

extern const char *const MEASURE_NAMES[MEASURE_COUNT];

/* How many of `available` rows to show. */
guint shown_rows(const ViewOptions *options, guint available, bool is_json);

/* The same for the functions of --list and --asm, and a line on those that were left out. */
guint shown_functions(const ViewOptions *options, bool is_json);
void print_more_functions(const ViewOptions *options, guint shown, FILE *out);

/* The order of --lines: the user's choice, else own time where there is any, else self. */
Measure line_order(const Totals *totals, const ViewOptions *options);

/* The measure that puts each sample on one line: that order's, unless it is inclusive. */
Measure line_measure(const Totals *totals, const ViewOptions *options);

/* A weight as a part of totals->scale. */
double share_of(const Totals *totals, double weight);

/* Whether shares have a sampling error: samples were counted, and no weight is negative. */
bool has_intervals(const Totals *totals);

/* Both carry a sign in a difference. */
char *weight_text(const Totals *totals, double weight);
char *share_text(const Totals *totals, double weight);

/* A weight and its share, under `title` and "%"; blank with no tally. */
void add_weight_cells(Table *table, const Totals *totals, const char *title, const Tally *tally);

/* A count of calls, with its sign in a difference; blank for none. */
void add_calls_cell(Table *table, const Totals *totals, int64_t calls);

/* The two kinds of waiting, and the system call that most of the blocking was in. */
void add_split_cells(Table *table, const Totals *totals, const Split *split);

/* The base, the change, its sampling error, and a mark where it is beyond that. */
void add_change_cells(Table *table, const Totals *totals, const char *title, const Tally *tally);
void print_change_legend(const Totals *totals, const Screen *screen, FILE *out);

/* The end of `path` that is below the current directory, or all of it. Not to be freed. */
const char *path_from_here(const char *path);

/* The same, but by way of ".." where the file is near. Not to be freed. */
const char *path_to_open(const char *path);

/* "file:line", or NULL with no file. */
char *place_text(const Profile *profile, const Row *row);

/* Where a function is defined, or else its module; or NULL. */
char *function_place_text(const Profile *profile, const Row *row);

/* How many rows were left out, if any. */
void print_more_rows(guint shown, guint available, const Screen *screen, FILE *out);

/* A blank line, a table, and how many rows were left out of it. */
void print_rows(const Table *table, guint shown, guint available, const Screen *screen, FILE *out);

/* A table of the functions in nameless code, where one of them has a hundredth of the whole. */
void print_nameless_functions(const Totals *totals, const ViewOptions *options, FILE *out);

#endif
