/* --export=dot: the call graph for Graphviz, pruned to what matters and coloured by heat. */
#include "analyze/call_graph.h"
#include "analyze/units.h"
#include "base/text.h"
#include "write/exports.h"

#include <inttypes.h>
#include <math.h>

/* The shares are gprof2dot's. The counts keep Graphviz quick on any profile. */
static const double MIN_NODE_SHARE = 0.005, MIN_EDGE_SHARE = 0.001;
enum { MAX_NODES = 150, MAX_EDGES = 450, LABEL_WIDTH = 60, TOOLTIP_WIDTH = 8000 };

typedef struct {
  FILE *out;
  const Profile *profile;
  const Totals *totals;
  bool is_signed;
  bool shows_all; /* a small graph of counted calls is worth seeing, even where it took no time */
  bool *is_shown; /* by function */
} DotWriter;

/* Graphviz gives a meaning to backslashes and to HTML entities, even inside quotes. */
static void put_text(FILE *out, const char *text, size_t width) {
  /* It refuses a quoted string of over 16 KiB, but joins several. */
  enum { PIECE_SIZE = 1024 };
  g_autofree char *printable = text_printable(text);
  g_autofree char *shortened = text_shorten(printable, width, KEEP_START);
  size_t in_piece = 0;
  for (const char *c = shortened; *c; c++, in_piece++) {
    if (in_piece >= PIECE_SIZE && (*c & 0xc0) != 0x80) {
      fputs("\" + \"", out);
      in_piece = 0;
    }
    if (*c == '"' || *c == '\\')
      fputc('\\', out);
    fputc(*c, out);
    if (*c == '&')
      fputs("amp;", out);
  }
}

static double share_of(const DotWriter *writer, const Tally *cost) {
  return writer->totals->scale > 0 ? cost->weight / writer->totals->scale : 0;
}

static void put_cost(const DotWriter *writer, const Tally *cost) {
  g_autofree char *weight = format_weight(profile_shown_metric(writer->profile), cost->weight);
  const char *sign = writer->is_signed && cost->weight > 0 ? "+" : "";
  fprintf(writer->out, "%s%.2f%%, %s", sign, 100 * share_of(writer, cost), sign);
  put_text(writer->out, weight, LABEL_WIDTH);
}

/* From blue through green to red; for differences, from blue through grey to red. */
static void put_colour(const DotWriter *writer, const char *attribute, double share) {
  const double blue = 2.0 / 3;
  double heat = MIN(fabs(share), 1);
  double hue = writer->is_signed ? (share < 0) * blue : (1 - heat) * blue;
  double saturation = writer->is_signed ? 0.9 * sqrt(heat) : 0.85;
  fprintf(writer->out, ", %s=\"%.3f %.3f %.3f\"", attribute, hue, saturation, 0.45 + 0.35 * heat);
}

static void put_calls(const DotWriter *writer, int64_t calls) {
  if (calls != 0)
    fprintf(writer->out, "\\n%" PRId64 " call%s", calls, plural(calls));
}

static void put_node(const DotWriter *writer, const Row *row) {
  FILE *out = writer->out;
  const Function *function = profile_function(writer->profile, row->function);
  fprintf(out, "  f%" PRIu32 " [label=\"", row->function);
  put_text(out, function->name, LABEL_WIDTH);
  if (function->file != NO_ID) {
    g_autofree char *file = g_path_get_basename(profile_file(writer->profile, row->file)->path);
    fputs("\\n", out);
    put_text(out, file, LABEL_WIDTH);
  }
  fputs("\\n", out);
  put_cost(writer, &row->cost[MEASURE_INCLUSIVE]);
  fputs("\\nself ", out);
  put_cost(writer, &row->cost[MEASURE_SELF]);
  put_calls(writer, row->calls);
  fputs("\", tooltip=\"", out);
  put_text(out, function->name, TOOLTIP_WIDTH);
  fputc('"', out);
  put_colour(writer, "color", share_of(writer, &row->cost[MEASURE_INCLUSIVE]));
  fputs("];\n", out);
}

static void put_edge(const DotWriter *writer, const Edge *edge) {
  double share = share_of(writer, &edge->cost);
  fprintf(writer->out, "  f%" PRIu32 " -> f%" PRIu32 " [label=\" ", edge->caller, edge->callee);
  put_cost(writer, &edge->cost);
  put_calls(writer, edge->calls);
  fprintf(writer->out, "\", penwidth=%.2f", 0.5 + 3.5 * MIN(fabs(share), 1));
  put_colour(writer, "color", share);
  put_colour(writer, "fontcolor", share);
  fputs("];\n", writer->out);
}

/* In a difference, what did not change may still lead to what did. */
static double importance(const Tally *cost) {
  return MAX(fabs(cost->weight), fabs(cost->base_weight));
}

static double row_importance(const Row *row) {
  return MAX(importance(&row->cost[MEASURE_INCLUSIVE]), fabs(row->cost[MEASURE_SELF].weight));
}

static int compare_rows(const void *left, const void *right) {
  double a = row_importance(*(Row *const *)left), b = row_importance(*(Row *const *)right);
  return (a < b) - (a > b);
}

/* Returns how many functions are shown. */
static guint put_nodes(const DotWriter *writer, const GPtrArray *rows) {
  guint count = 0;
  for (guint i = 0; i < rows->len && count < MAX_NODES; i++) {
    const Row *row = rows->pdata[i];
    if (row_importance(row) < MIN_NODE_SHARE * writer->totals->scale && !writer->shows_all)
      continue;
    put_node(writer, row);
    writer->is_shown[row->function] = true;
    count++;
  }
  return count;
}

static void put_edges(const DotWriter *writer, const GArray *edges) {
  for (guint i = 0, count = 0; i < edges->len && count < MAX_EDGES; i++) {
    const Edge *edge = &g_array_index(edges, Edge, i);
    bool matters =
        edge->calls > 0 || importance(&edge->cost) >= MIN_EDGE_SHARE * writer->totals->scale;
    if (matters && writer->is_shown[edge->caller] && writer->is_shown[edge->callee]) {
      put_edge(writer, edge);
      count++;
    }
  }
}

static void put_caption(const DotWriter *writer, guint shown, guint all) {
  const Metric *metric = profile_shown_metric(writer->profile);
  g_autofree char *total = format_weight(metric, writer->totals->total.weight);
  fputs("  label=\"", writer->out);
  put_text(writer->out, metric->name, LABEL_WIDTH);
  fputs(writer->profile->has_base ? ", difference from the base: " : ": ", writer->out);
  put_text(writer->out, total, LABEL_WIDTH);
  fprintf(writer->out, "; %u of %u function%s%s\";\n", shown, all, plural(all),
          writer->totals->inclusive_is_estimate ? "; inclusive time is an estimate" : "");
}

/* The functions that have a cost or a call, the most important first. */
static GPtrArray *rank_functions(const Totals *totals, const GArray *edges) {
  g_autofree bool *has_edge = g_new0(bool, totals->functions->len + 1);
  for (guint i = 0; i < edges->len; i++) {
    const Edge *edge = &g_array_index(edges, Edge, i);
    has_edge[edge->caller] = has_edge[edge->callee] = true;
  }
  GPtrArray *rows = g_ptr_array_new();
  for (Id id = 0; id < totals->functions->len; id++) {
    Row *row = &g_array_index(totals->functions, Row, id);
    if (has_edge[id] || row->calls > 0 || row_importance(row) > 0)
      g_ptr_array_add(rows, row);
  }
  g_ptr_array_sort(rows, compare_rows);
  return rows;
}

bool write_dot(const Profile *profile, FILE *out, G_GNUC_UNUSED GError **error) {
  enum { SMALL_GRAPH = 40 };
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  g_autoptr(GArray) edges = edges_new(totals);
  g_autoptr(GPtrArray) rows = rank_functions(totals, edges);
  g_autofree bool *is_shown = g_new0(bool, profile->functions->len + 1);
  DotWriter writer = {.out = out,
                      .profile = profile,
                      .totals = totals,
                      .is_signed = profile->has_base,
                      .shows_all = profile->arcs->len > 0 && rows->len <= SMALL_GRAPH,
                      .is_shown = is_shown};
  for (guint i = 0; i < rows->len; i++)
    writer.is_signed |= ((Row *)rows->pdata[i])->cost[MEASURE_SELF].weight < 0;
  fputs("digraph profile {\n"
        "  graph [fontname=\"Helvetica\", labelloc=t, nodesep=0.2, ranksep=0.3];\n"
        "  node [fontname=\"Helvetica\", fontsize=11, fontcolor=white, shape=box, style=filled];\n"
        "  edge [fontname=\"Helvetica\", fontsize=10];\n",
        out);
  guint shown = put_nodes(&writer, rows);
  put_edges(&writer, edges);
  put_caption(&writer, shown, rows->len);
  fputs("}\n", out);
  return true;
}
