/* --graph: each function between its callers and its callees, in the manner of gprof. */
#include "analyze/call_graph.h"
#include "report/cells.h"
#include "report/overview.h"

#include <inttypes.h>

/* Unless all rows are asked for, a function shows this many callers, and as many callees. */
enum { MOST_NEIGHBOURS = 10 };

typedef struct {
  const Totals *totals;
  const CallGraph *calls;
  const guint *numbers; /* by function: its place in the ranking, from 1; 0 if it only calls */
  guint most_neighbours;
  Table *table;
} GraphTable;

typedef struct {
  const char *name;
  char *index, *note; /* taken over by add_entry; the note follows the name */
  const Tally *inclusive, *self;
  int64_t calls;
} Entry;

static void add_entry(const GraphTable *graph, Entry entry) {
  const Totals *totals = graph->totals;
  table_row(graph->table, entry.self ? share_of(totals, entry.inclusive->weight) : 0);
  table_cell(graph->table, "index", COLUMN_NUMBER, entry.index);
  add_weight_cells(graph->table, totals, totals->inclusive_is_estimate ? "est.incl." : "inclusive",
                   entry.inclusive);
  if (totals->profile->has_base)
    table_cell(graph->table, "", COLUMN_NUMBER,
               entry.inclusive && change_is_significant(totals, entry.inclusive) ? g_strdup("*")
                                                                                 : NULL);
  table_cell(graph->table, "self", COLUMN_NUMBER,
             entry.self ? weight_text(totals, entry.self->weight) : NULL);
  if (totals->profile->arcs->len > 0)
    add_calls_cell(graph->table, totals, entry.calls);
  table_name_cell(graph->table, "function", entry.self ? "" : "    ", entry.name, entry.note);
  g_free(entry.note);
}

static void add_neighbours(const GraphTable *graph, Id function, Side side) {
  const GSList *link = call_graph_edges(graph->calls, function, side);
  for (guint shown = 0; link && shown < graph->most_neighbours; link = link->next, shown++) {
    const Edge *edge = link->data;
    Id other = edge_end(edge, side);
    const char *remark = other == function ? " (recursive)" : "";
    char *note = graph->numbers[other] ? g_strdup_printf(" [%u]%s", graph->numbers[other], remark)
                                       : g_strdup(remark);
    add_entry(graph, (Entry){.name = code_name(graph->totals->profile, other, NO_ID),
                             .note = note,
                             .inclusive = &edge->cost,
                             .calls = edge->calls});
  }
  if (link)
    add_entry(graph,
              (Entry){.name = "",
                      .note = g_strdup_printf("and %u more", g_slist_length((GSList *)link))});
}

static void add_function(const GraphTable *graph, const Row *row) {
  const Profile *profile = graph->totals->profile;
  g_autofree char *place = function_place_text(profile, row);
  add_neighbours(graph, row->function, SIDE_CALLERS);
  add_entry(graph, (Entry){code_name(profile, row->function, NO_ID),
                           g_strdup_printf("[%u]", graph->numbers[row->function]),
                           g_strjoin("  ", "", place, NULL), &row->cost[MEASURE_INCLUSIVE],
                           &row->cost[MEASURE_SELF], row->calls});
  add_neighbours(graph, row->function, SIDE_CALLEES);
  table_rule(graph->table);
}

void print_graph(const Profile *profile, const ViewOptions *options, FILE *out) {
  const Screen *screen = &options->screen;
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  g_autoptr(CallGraph) calls = call_graph_new(totals);
  g_autoptr(GPtrArray) ranked =
      totals_rank(totals, totals->functions, options->has_sort ? options->sort : MEASURE_INCLUSIVE);
  g_autofree guint *numbers = g_new0(guint, totals->functions->len);
  for (guint i = 0; i < ranked->len; i++)
    numbers[((const Row *)ranked->pdata[i])->function] = i + 1;

  g_autoptr(Table) table = table_new(screen);
  GraphTable graph = {totals, calls, numbers,
                      options->rows == ALL_ROWS ? G_MAXUINT : MOST_NEIGHBOURS, table};
  guint shown = shown_rows(options, ranked->len, false);
  for (guint i = 0; i < shown; i++)
    add_function(&graph, ranked->pdata[i]);
  print_total(totals, screen, out);
  print_rows(table, shown, ranked->len, screen, out);
  fputc('\n', out);
  print_prose(
      screen, out,
      "Callers stand above a function and callees below, each with its part of that call.%s",
      profile->has_base ? " * marks a change beyond its 95% sampling error." : "");
  print_losses(totals, screen, out);
}
