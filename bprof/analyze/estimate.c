#include "analyze/estimate.h"

typedef struct {
  guint first_edge, next_edge, end_edge; /* its calls, in edges sorted by caller */
  guint visit, lowest_visit;             /* Tarjan's numbers, from 1 */
  Id cycle; /* one function that stands for all that call each other; NO_ID until known */
  Tally cost;
  uint64_t calls_in; /* from outside; this and the whole cost are kept on the cycle's function */
} Node;

typedef struct {
  GArray *edges;
  Node *nodes;
  GArray *open;     /* visited, and in no cycle yet */
  GArray *finished; /* callees before their callers */
  guint visits;
} Graph;

static int compare_callers(const void *left, const void *right) {
  const Edge *a = left, *b = right;
  return (a->caller > b->caller) - (a->caller < b->caller);
}

static GArray *edges_by_caller(const Profile *profile) {
  EdgeTable table = edge_table_new();
  for (guint i = 0; i < profile->arcs->len; i++) {
    const Arc *arc = &g_array_index(profile->arcs, Arc, i);
    if (arc->caller == NO_ID || arc->calls == 0)
      continue;
    guint edge = edge_table_find(&table,
                                 profile->has_stacks
                                     ? profile_location(profile, arc->caller)->frames[0].function
                                     : physical_function(profile, arc->caller),
                                 physical_function(profile, arc->callee));
    g_array_index(table.edges, Edge, edge).calls += arc->calls;
  }
  g_array_sort(table.edges, compare_callers);
  return edge_table_finish(&table);
}

static Id pop(GArray *stack) {
  Id top = g_array_index(stack, Id, stack->len - 1);
  g_array_set_size(stack, stack->len - 1);
  return top;
}

static void close_cycle(Graph *graph, Id head) {
  Id member;
  do {
    member = pop(graph->open);
    graph->nodes[member].cycle = head;
    g_array_append_val(graph->finished, member);
  } while (member != head);
}

/* Tarjan's algorithm, with a path of its own, since call chains can outgrow our stack. */
static void find_cycles_from(Graph *graph, Id root) {
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(Id));
  g_array_append_val(path, root);
  while (path->len > 0) {
    Id id = g_array_index(path, Id, path->len - 1);
    Node *node = &graph->nodes[id];
    if (!node->visit) {
      node->visit = node->lowest_visit = ++graph->visits;
      g_array_append_val(graph->open, id);
    }
    if (node->next_edge == node->end_edge) {
      if (node->lowest_visit == node->visit)
        close_cycle(graph, id);
      pop(path);
      continue;
    }
    Id callee = g_array_index(graph->edges, Edge, node->next_edge).callee;
    if (!graph->nodes[callee].visit) {
      g_array_append_val(path, callee);
      continue;
    }
    if (graph->nodes[callee].cycle == NO_ID)
      node->lowest_visit = MIN(node->lowest_visit, graph->nodes[callee].lowest_visit);
    node->next_edge++;
  }
}

static void find_cycles(Graph *graph, guint function_count) {
  for (Id id = 0; id < function_count; id++)
    graph->nodes[id].cycle = NO_ID;
  for (guint i = 0; i < graph->edges->len; i++) {
    Node *caller = &graph->nodes[g_array_index(graph->edges, Edge, i).caller];
    if (caller->end_edge == 0)
      caller->first_edge = caller->next_edge = i;
    caller->end_edge = i + 1;
  }
  for (Id id = 0; id < function_count; id++)
    if (!graph->nodes[id].visit)
      find_cycles_from(graph, id);
}

static Node *cycle_of(const Graph *graph, Id function) {
  return &graph->nodes[graph->nodes[function].cycle];
}

static void spread_costs(const Graph *graph) {
  for (guint i = 0; i < graph->edges->len; i++) {
    const Edge *edge = &g_array_index(graph->edges, Edge, i);
    if (cycle_of(graph, edge->caller) != cycle_of(graph, edge->callee))
      cycle_of(graph, edge->callee)->calls_in += edge->calls;
  }
  for (guint f = 0; f < graph->finished->len; f++) {
    const Node *node = &graph->nodes[g_array_index(graph->finished, Id, f)];
    for (guint i = node->first_edge; i < node->end_edge; i++) {
      Edge *edge = &g_array_index(graph->edges, Edge, i);
      Node *caller = cycle_of(graph, edge->caller), *callee = cycle_of(graph, edge->callee);
      if (caller == callee)
        continue;
      double part = (double)edge->calls / callee->calls_in;
      const Tally *whole = &callee->cost;
      edge->cost = (Tally){whole->weight * part, whole->samples * part, whole->base_weight * part,
                           whole->base_samples * part, whole->squares * part};
      tally_add(&caller->cost, &edge->cost);
    }
  }
}

GArray *estimate_edges(const Profile *profile) {
  g_autofree Node *nodes = g_new0(Node, profile->functions->len);
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Id));
  g_autoptr(GArray) finished = g_array_new(FALSE, FALSE, sizeof(Id));
  Graph graph = {edges_by_caller(profile), nodes, open, finished, 0};
  find_cycles(&graph, profile->functions->len);
  for (Id id = 0; id < profile->traces->len; id++) {
    Tally tally = tally_of_trace(profile, id);
    Id leaf = physical_function(profile, profile_trace(profile, id)->locations[0]);
    tally_add(&cycle_of(&graph, leaf)->cost, &tally);
  }
  spread_costs(&graph);
  return graph.edges;
}
