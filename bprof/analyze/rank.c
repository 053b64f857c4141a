/* The order of rows. Ties are broken all the way down, so that equal input gives equal output. */
#include "analyze/totals.h"

typedef struct {
  const Profile *profile;
  Measure measure;
} Order;

bool row_is_yours(const Profile *profile, const Row *row) {
  return row->file != NO_ID && profile_file(profile, row->file)->is_yours;
}

static int compare_rows(const void *left, const void *right, void *data) {
  const Order *order = data;
  const Profile *profile = order->profile;
  const Row *a = *(const Row *const *)left, *b = *(const Row *const *)right;
  int sign = tally_compare(&a->cost[order->measure], &b->cost[order->measure]);
  if (!sign)
    sign = row_is_yours(profile, b) - row_is_yours(profile, a);
  if (!sign)
    sign = tally_compare(&a->cost[MEASURE_SELF], &b->cost[MEASURE_SELF]);
  if (!sign)
    sign = tally_compare(&a->cost[MEASURE_INCLUSIVE], &b->cost[MEASURE_INCLUSIVE]);
  if (!sign)
    sign = strcmp(profile_function(profile, a->function)->name,
                  profile_function(profile, b->function)->name);
  return sign ? sign : (a->line > b->line) - (a->line < b->line);
}

GPtrArray *totals_rank(const Totals *totals, GArray *rows, Measure measure) {
  GPtrArray *ranked = g_ptr_array_new();
  for (guint i = 0; i < rows->len; i++) {
    Row *row = &g_array_index(rows, Row, i);
    if (row->calls || !tally_is_empty(&row->cost[MEASURE_INCLUSIVE]))
      g_ptr_array_add(ranked, row);
  }
  g_ptr_array_sort_with_data(ranked, compare_rows, &(Order){totals->profile, measure});
  return ranked;
}

bool totals_have_own(const Totals *totals) {
  for (guint i = 0; i < totals->functions->len; i++)
    if (!tally_is_empty(&g_array_index(totals->functions, Row, i).cost[MEASURE_OWN]))
      return true;
  return false;
}
