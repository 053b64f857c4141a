#include "code/flow_graph.h"

#include "base/arrays.h"

#define NO_INSTRUCTION UINT32_MAX

/* Keeps a function whose data looks like many long tables from taking quadratic time. */
enum { TABLE_ENTRIES_PER_INSTRUCTION = 64 };

struct FlowGraph {
  uint32_t *first_way; /* by instruction, and one more for the end */
  Way *ways;
  bool may_leave_indirectly;
};

typedef enum { UNSEEN, ON_PATH, DONE } Visit;

typedef struct {
  uint32_t target; /* of its direct jump, or NO_INSTRUCTION */
  bool is_jumped_to, is_in_table;
  bool can_run; /* false for padding behind a jump or a return */
  bool next_closes_loop, target_closes_loop;
  Visit visit;
} Node;

typedef struct {
  GArray *instructions;
  const Instruction *code;
  uint32_t count;
  Node *nodes;
  uint32_t tables, indirect_jumps, last_indirect_jump;
} Builder;

static uint32_t instruction_at(const Builder *builder, uint64_t address) {
  uint32_t index = instruction_index(builder->instructions, address);
  return builder->code[index].address == address ? index : NO_INSTRUCTION;
}

static bool is_indirect_jump(const Instruction *instruction) {
  return instruction->flow == FLOW_JUMP && !instruction->target;
}

static bool falls_through(const Builder *builder, uint32_t index) {
  Flow flow = builder->code[index].flow;
  return index + 1 < builder->count && builder->nodes[index].can_run && flow != FLOW_JUMP &&
         flow != FLOW_RETURN && flow != FLOW_TRAP;
}

static void find_jumps(Builder *builder) {
  for (uint32_t i = 0; i < builder->count; i++) {
    const Instruction *instruction = &builder->code[i];
    bool is_direct = instruction->target && instruction->flow != FLOW_CALL;
    uint32_t target = is_direct ? instruction_at(builder, instruction->target) : NO_INSTRUCTION;
    builder->nodes[i].target = target;
    if (target != NO_INSTRUCTION)
      builder->nodes[target].is_jumped_to = true;
    if (is_indirect_jump(instruction)) {
      builder->indirect_jumps++;
      builder->last_indirect_jump = i;
    }
  }
}

/* A table holds addresses, or 32-bit offsets from itself. Nothing gives its length, so it ends at
 * the first entry that is no instruction of this function. */
static void read_table(Builder *builder, DwarfCursor table, uint64_t address, bool has_offsets,
                       uint64_t *allowance) {
  for (uint32_t entries = 1; *allowance > 0; --*allowance, entries++) {
    uint64_t entry = has_offsets ? address + (int32_t)dwarf_cursor_number(&table, sizeof(int32_t))
                                 : dwarf_cursor_number(&table, sizeof(uint64_t));
    uint32_t target = instruction_at(builder, entry);
    if (table.has_failed || target == NO_INSTRUCTION)
      return;
    builder->nodes[target].is_in_table = true;
    builder->tables += entries == 2;
  }
}

static void find_tables(Builder *builder, const ElfFile *file) {
  g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
  uint64_t allowance = (uint64_t)builder->count * TABLE_ENTRIES_PER_INSTRUCTION;
  for (uint32_t i = 0; i < builder->count; i++) {
    uint64_t address = builder->code[i].data_address;
    if (!address || !g_hash_table_add(tried, GSIZE_TO_POINTER(address)))
      continue;
    DwarfCursor table = elf_file_bytes(file, address);
    read_table(builder, table, address, true, &allowance);
    read_table(builder, table, address, false, &allowance);
  }
}

static void find_live_code(Builder *builder) {
  for (uint32_t i = 0; i < builder->count; i++) {
    Node *node = &builder->nodes[i];
    node->can_run = i == 0 || !builder->code[i].is_padding || node->is_jumped_to ||
                    node->is_in_table || falls_through(builder, i - 1);
  }
}

/* The next instruction after `from` that the search has yet to see, or NO_INSTRUCTION. The cases
 * of the tables are handed out once for all indirect jumps, from *next_case on. */
static uint32_t unseen_successor(const Builder *builder, uint32_t from, uint32_t *next_case) {
  const Node *nodes = builder->nodes;
  if (falls_through(builder, from) && nodes[from + 1].visit == UNSEEN)
    return from + 1;
  if (nodes[from].target != NO_INSTRUCTION && nodes[nodes[from].target].visit == UNSEEN)
    return nodes[from].target;
  for (; is_indirect_jump(&builder->code[from]) && *next_case < builder->count; ++*next_case)
    if (nodes[*next_case].is_in_table && nodes[*next_case].visit == UNSEEN)
      return *next_case;
  return NO_INSTRUCTION;
}

/* In a depth-first search, a way closes a loop if it leads to an instruction on the current path.
 * Addresses would not tell: rare code lies behind a function's end, and jumps back. */
static void find_loops(Builder *builder) {
  g_autofree uint32_t *path = g_new(uint32_t, builder->count);
  Node *nodes = builder->nodes;
  uint32_t next_case = 0;
  for (uint32_t root = 0; root < builder->count; root++) {
    uint32_t depth = 0, next = nodes[root].visit == UNSEEN ? root : NO_INSTRUCTION;
    while (next != NO_INSTRUCTION || depth > 0) {
      if (next != NO_INSTRUCTION) {
        Node *node = &nodes[next];
        node->visit = ON_PATH;
        node->next_closes_loop = falls_through(builder, next) && node[1].visit == ON_PATH;
        node->target_closes_loop =
            node->target != NO_INSTRUCTION && nodes[node->target].visit == ON_PATH;
        path[depth++] = next;
      } else {
        nodes[path[--depth]].visit = DONE;
      }
      next = depth > 0 ? unseen_successor(builder, path[depth - 1], &next_case) : NO_INSTRUCTION;
    }
  }
}

typedef struct {
  uint32_t to;
  Way way;
} Arrival;

static void add_arrival(GArray *arrivals, uint32_t to, uint32_t from, bool closes_loop) {
  ARRAY_PUSH_RESERVED(arrivals, Arrival, ((Arrival){to, {from, closes_loop}}));
}

static GArray *list_arrivals(const Builder *builder) {
  enum { MOST_FOR_EACH = 3 };
  GArray *arrivals =
      g_array_sized_new(FALSE, FALSE, sizeof(Arrival), MOST_FOR_EACH * builder->count);
  for (uint32_t i = 0; i < builder->count; i++) {
    const Node *node = &builder->nodes[i];
    if (falls_through(builder, i))
      add_arrival(arrivals, i + 1, i, node->next_closes_loop);
    if (node->target != NO_INSTRUCTION && !(node->target == i + 1 && falls_through(builder, i)))
      add_arrival(arrivals, node->target, i, node->target_closes_loop);
    bool has_no_other = i == 0 || (!node->is_jumped_to && !falls_through(builder, i - 1));
    if (node->is_in_table && builder->indirect_jumps == 1 && i > 0)
      add_arrival(arrivals, i, builder->last_indirect_jump, false);
    else if (node->is_in_table || (has_no_other && node->can_run))
      add_arrival(arrivals, i, FROM_ELSEWHERE, false);
  }
  return arrivals;
}

/* A counting sort by where they lead. */
static FlowGraph *group_arrivals(const GArray *arrivals, uint32_t count) {
  FlowGraph *graph = g_new(FlowGraph, 1);
  *graph = (FlowGraph){g_new0(uint32_t, count + 1), g_new(Way, arrivals->len), false};
  for (guint i = 0; i < arrivals->len; i++)
    graph->first_way[g_array_index(arrivals, Arrival, i).to]++;
  for (uint32_t i = 0; i < count; i++)
    graph->first_way[i + 1] += graph->first_way[i];
  for (guint i = 0; i < arrivals->len; i++) {
    const Arrival *arrival = &g_array_index(arrivals, Arrival, i);
    graph->ways[--graph->first_way[arrival->to]] = arrival->way;
  }
  return graph;
}

FlowGraph *flow_graph_new(GArray *instructions, const ElfFile *file) {
  g_autofree Node *nodes = g_new0(Node, instructions->len);
  Builder builder = {.instructions = instructions,
                     .code = &g_array_index(instructions, Instruction, 0),
                     .count = instructions->len,
                     .nodes = nodes};
  find_jumps(&builder);
  if (builder.indirect_jumps > 0)
    find_tables(&builder, file);
  find_live_code(&builder);
  find_loops(&builder);
  g_autoptr(GArray) arrivals = list_arrivals(&builder);
  FlowGraph *graph = group_arrivals(arrivals, builder.count);
  graph->may_leave_indirectly = builder.indirect_jumps > builder.tables;
  return graph;
}

void flow_graph_free(FlowGraph *graph) {
  g_free(graph->first_way);
  g_free(graph->ways);
  g_free(graph);
}

const Way *flow_graph_ways(const FlowGraph *graph, uint32_t instruction, uint32_t *count) {
  *count = graph->first_way[instruction + 1] - graph->first_way[instruction];
  return graph->ways + graph->first_way[instruction];
}

bool flow_graph_may_leave_indirectly(const FlowGraph *graph) {
  return graph->may_leave_indirectly;
}
