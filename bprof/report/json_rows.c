/* --lines, --flat, --graph and --stacks as JSON. doc/reports.md lists the keys. */
#include "analyze/call_graph.h"
#include "analyze/nameless.h"
#include "analyze/stacks.h"
#include "analyze/why.h"
#include "report/cells.h"
#include "report/json.h"
#include "report/line_text.h"

typedef struct {
  const Totals *totals;
  const GPtrArray *ranked;
  Measure order;
  LineTexts *texts;
  const Split *splits; /* by line row, or NULL */
  const GArray *whys;  /* by line row, or NULL */
  const CallGraph *calls;
  const GArray *stacks;
} Rows;

static void set_change(const Rows *rows, json_t *object, const char *prefix, const Tally *tally) {
  const Totals *totals = rows->totals;
  const char *keys[] = {"base", "error", "significant"};
  json_t *values[] = {json_number_of(tally->base_weight),
                      json_number_of(change_error(totals, tally)),
                      json_boolean(change_is_significant(totals, tally))};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
    g_autofree char *key = g_strconcat(prefix, *prefix ? "_" : "", keys[i], NULL);
    json_object_set_new(object, key, values[i]);
  }
}

static json_t *cost_row(const Rows *rows, const Row *row) {
  const Profile *profile = rows->totals->profile;
  json_t *object = json_named_row(profile, row);
  json_set_text(object, "module", profile_function(profile, row->function)->module_name);
  for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
    json_set_number(object, MEASURE_NAMES[measure], row->cost[measure].weight);
  if (row->calls)
    json_set_number(object, "calls", row->calls);
  if (!profile->has_base)
    return object;
  for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
    set_change(rows, object, MEASURE_NAMES[measure], &row->cost[measure]);
  json_object_set_new(object, "significant",
                      json_boolean(change_is_significant(rows->totals, &row->cost[rows->order])));
  return object;
}

static json_t *heading_with_nameless(const Totals *totals) {
  g_autoptr(GArray) functions = nameless_functions(totals->profile);
  json_t *heading = json_heading(totals), *list = json_array();
  for (guint i = 0; i < functions->len; i++) {
    const NamelessFunction *function = &g_array_index(functions, NamelessFunction, i);
    json_t *object = json_object();
    json_set_text(object, "function", function->name);
    json_set_text(object, "module", module_name(profile_module(totals->profile, function->module)));
    json_set_number(object, "start", function->start);
    json_set_number(object, "self", function->self.weight);
    json_set_number(object, "inclusive", function->inclusive.weight);
    json_array_append_new(list, object);
  }
  json_object_set_new(heading, "nameless_functions", list);
  return heading;
}

static json_t *line_row(guint position, void *data) {
  const Rows *rows = data;
  const Row *row = rows->ranked->pdata[position];
  json_t *object = cost_row(rows, row);
  for (Measure measure = 0; has_intervals(rows->totals) && measure < MEASURE_COUNT; measure++) {
    Interval interval = interval_of_share(rows->totals, &row->cost[measure]);
    g_autofree char *key = g_strconcat(MEASURE_NAMES[measure], "_interval", NULL);
    json_object_set_new(object, key, json_pack("[ff]", interval.low, interval.high));
  }
  if (rows->splits)
    json_set_waiting(object, &rows->splits[line_row_id(rows->totals, row)]);
  if (rows->whys)
    json_set_why(object, &g_array_index(rows->whys, Why, line_row_id(rows->totals, row)));
  g_autofree char *text = line_text(rows->texts, row);
  json_set_text(object, "text", text);
  return object;
}

void json_lines(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_LINE_TOO);
  g_autoptr(LineTexts) texts = line_texts_new(profile);
  Measure order = line_order(totals, options);
  g_autoptr(GPtrArray) ranked = totals_rank(totals, totals->lines, order);
  g_autofree Split *splits =
      waiting_is_split(profile) ? split_by_line(totals, line_measure(totals, options)) : NULL;
  g_autoptr(GArray) whys = options->shows_why ? whys_new(totals, MEASURE_OWN) : NULL;
  json_t *heading = heading_with_nameless(totals);
  json_set_text(heading, "interval",
                !has_intervals(totals)      ? NULL
                : is_exact(&totals->noise)  ? "exact"
                : totals->noise.heap_period ? "95% Poisson"
                                            : "95% Wilson");
  json_print(heading, shown_rows(options, ranked->len, true), line_row,
             &(Rows){.totals = totals,
                     .ranked = ranked,
                     .order = order,
                     .texts = texts,
                     .splits = splits,
                     .whys = whys},
             out);
}

static json_t *neighbours(const Rows *rows, Id function, Side side) {
  const Profile *profile = rows->totals->profile;
  json_t *list = json_array();
  for (const GSList *link = call_graph_edges(rows->calls, function, side); link;
       link = link->next) {
    const Edge *edge = link->data;
    json_t *object =
        json_named_row(profile, &g_array_index(rows->totals->functions, Row, edge_end(edge, side)));
    json_set_number(object, "weight", edge->cost.weight);
    if (edge->calls)
      json_set_number(object, "calls", edge->calls);
    if (profile->has_base)
      set_change(rows, object, "", &edge->cost);
    json_array_append_new(list, object);
  }
  return list;
}

static json_t *function_row(guint position, void *data) {
  const Rows *rows = data;
  const Row *row = rows->ranked->pdata[position];
  json_t *object = cost_row(rows, row);
  if (rows->calls) {
    json_object_set_new(object, "callers", neighbours(rows, row->function, SIDE_CALLERS));
    json_object_set_new(object, "callees", neighbours(rows, row->function, SIDE_CALLEES));
  }
  return object;
}

static void json_functions(const Profile *profile, const ViewOptions *options, bool is_graph,
                           FILE *out) {
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  g_autoptr(CallGraph) calls = is_graph ? call_graph_new(totals) : NULL;
  Measure order = options->has_sort ? options->sort : is_graph ? MEASURE_INCLUSIVE : MEASURE_SELF;
  g_autoptr(GPtrArray) ranked = totals_rank(totals, totals->functions, order);
  json_print(heading_with_nameless(totals), shown_rows(options, ranked->len, true), function_row,
             &(Rows){.totals = totals, .ranked = ranked, .order = order, .calls = calls}, out);
}

void json_flat(const Profile *profile, const ViewOptions *options, FILE *out) {
  json_functions(profile, options, false, out);
}

void json_graph(const Profile *profile, const ViewOptions *options, FILE *out) {
  json_functions(profile, options, true, out);
}

static json_t *stack_row(guint position, void *data) {
  const Rows *rows = data;
  const Stack *stack = &g_array_index(rows->stacks, Stack, position);
  json_t *object = json_object(), *frames = json_array();
  json_set_number(object, "weight", stack->cost.weight);
  json_set_number(object, "samples", stack->cost.samples);
  if (rows->totals->profile->has_base)
    set_change(rows, object, "", &stack->cost);
  json_object_set_new(object, "truncated", json_boolean(stack->is_truncated));
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  stack_names(rows->totals->profile, stack->trace, NAMELESS_BY_OFFSET, names);
  for (guint i = 0; i < names->len; i++)
    json_array_append_new(frames, json_text_of(names->pdata[i]));
  json_object_set_new(object, "frames", frames);
  json_t *places = json_array();
  stack_names(rows->totals->profile, stack->trace, FRAMES_BY_LINE, names);
  for (guint i = 0; i < names->len; i++)
    json_array_append_new(places, json_text_of(names->pdata[i]));
  json_object_set_new(object, "places", places);
  return object;
}

void json_stacks(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  g_autoptr(GArray) stacks = stacks_new(profile, NAMELESS_BY_OFFSET);
  json_print(json_heading(totals), shown_rows(options, stacks->len, true), stack_row,
             &(Rows){.totals = totals, .stacks = stacks}, out);
}
