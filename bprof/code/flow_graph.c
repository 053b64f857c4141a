#include "code/flow_graph.h"

#define NO_INSTRUCTION UINT32_MAX

/* Keeps a function whose data looks like many long tables from taking quadratic time. */
enum { TABLE_ENTRIES_PER_INSTRUCTION = 64 };

/* From the instruction before, and from a table or elsewhere. */
enum { WAYS_BESIDE_JUMPS = 2 };

typedef enum { UNSEEN, ON_PATH, DONE } Visit;

/* Each of the three indexes may be NO_INSTRUCTION. */
typedef struct {
  uint32_t target;                    /* of its direct jump */
  uint32_t first_jumper, next_jumper; /* lists the jumps that share a target */
  bool is_in_table : 1;
  bool can_run : 1; /* false for padding behind a jump or a return */
  bool falls_through : 1;
  bool next_closes_loop : 1, target_closes_loop : 1;
  uint8_t visit;
} Node;

struct FlowGraph {
  const Instruction *code;
  uint32_t count;
  Node *nodes;
  uint64_t size;       /* from the first instruction to the last one's second byte */
  uint32_t *by_offset; /* the index of the instruction that starts there, plus one; else 0 */
  uint32_t tables, indirect_jumps, last_indirect_jump;
  bool knows_loops;
};

static uint32_t instruction_at(const FlowGraph *graph, uint64_t address) {
  uint64_t offset = address - graph->code->address;
  return offset < graph->size ? graph->by_offset[offset] - 1 : NO_INSTRUCTION;
}

static bool is_indirect_jump(const Instruction *instruction) {
  return instruction->flow == FLOW_JUMP && !instruction->target;
}

static void find_jumps(FlowGraph *graph) {
  for (uint32_t i = 0; i < graph->count; i++) {
    const Instruction *instruction = &graph->code[i];
    bool is_direct = instruction->target && instruction->flow != FLOW_CALL;
    uint32_t target = is_direct ? instruction_at(graph, instruction->target) : NO_INSTRUCTION;
    if (target != NO_INSTRUCTION) {
      graph->nodes[i].target = target;
      graph->nodes[i].next_jumper = graph->nodes[target].first_jumper;
      graph->nodes[target].first_jumper = i;
    } else if (is_indirect_jump(instruction)) {
      graph->indirect_jumps++;
      graph->last_indirect_jump = i;
    }
  }
}

/* A table holds addresses, or 32-bit offsets from itself. Nothing gives its length, so it ends at
 * the first entry that is no instruction of this function. */
static void read_table(FlowGraph *graph, DwarfCursor table, uint64_t address, bool has_offsets,
                       uint64_t *allowance) {
  for (uint32_t entries = 1; *allowance > 0; --*allowance, entries++) {
    uint64_t entry = has_offsets ? address + (int32_t)dwarf_cursor_number(&table, sizeof(int32_t))
                                 : dwarf_cursor_number(&table, sizeof(uint64_t));
    uint32_t target = instruction_at(graph, entry);
    if (table.has_failed || target == NO_INSTRUCTION)
      return;
    graph->nodes[target].is_in_table = true;
    graph->tables += entries == 2;
  }
}

/* A table's address is taken or indexed, where a plain variable is only read or written. */
static bool may_name_table(const Instruction *instruction) {
  return instruction->data_address && (instruction->work != WORK_MEMORY || instruction->can_fault);
}

static void find_tables(FlowGraph *graph, const ElfFile *file) {
  g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
  uint64_t allowance = (uint64_t)graph->count * TABLE_ENTRIES_PER_INSTRUCTION;
  for (uint32_t i = 0; i < graph->count; i++) {
    uint64_t address = graph->code[i].data_address;
    if (!may_name_table(&graph->code[i]) || !g_hash_table_add(tried, GSIZE_TO_POINTER(address)))
      continue;
    DwarfCursor table = elf_file_bytes(file, address);
    read_table(graph, table, address, true, &allowance);
    read_table(graph, table, address, false, &allowance);
  }
}

static void find_live_code(FlowGraph *graph) {
  bool is_reached = true; /* from the instruction before, or as the first */
  for (uint32_t i = 0; i < graph->count; i++) {
    Node *node = &graph->nodes[i];
    Flow flow = graph->code[i].flow;
    bool can_run = is_reached || !graph->code[i].is_padding ||
                   node->first_jumper != NO_INSTRUCTION || node->is_in_table;
    is_reached = can_run && i + 1 < graph->count && flow != FLOW_JUMP && flow != FLOW_RETURN &&
                 flow != FLOW_TRAP;
    node->can_run = can_run;
    node->falls_through = is_reached;
  }
}

/* The next instruction after `from` that the search has yet to see, or NO_INSTRUCTION. The cases
 * of the tables are handed out once for all indirect jumps, from *next_case on. */
static uint32_t unseen_successor(const FlowGraph *graph, uint32_t from, uint32_t *next_case) {
  const Node *nodes = graph->nodes;
  if (nodes[from].falls_through && nodes[from + 1].visit == UNSEEN)
    return from + 1;
  if (nodes[from].target != NO_INSTRUCTION && nodes[nodes[from].target].visit == UNSEEN)
    return nodes[from].target;
  if (nodes[from].falls_through || !is_indirect_jump(&graph->code[from]))
    return NO_INSTRUCTION;
  for (; *next_case < graph->count; ++*next_case)
    if (nodes[*next_case].is_in_table && nodes[*next_case].visit == UNSEEN)
      return *next_case;
  return NO_INSTRUCTION;
}

/* In a depth-first search, a way closes a loop if it leads to an instruction on the current path.
 * Addresses would not tell: rare code lies behind a function's end, and jumps back. */
static void find_loops(FlowGraph *graph) {
  g_autofree uint32_t *path = g_new(uint32_t, graph->count);
  Node *nodes = graph->nodes;
  uint32_t next_case = 0;
  for (uint32_t root = 0; root < graph->count; root++) {
    uint32_t depth = 0, next = nodes[root].visit == UNSEEN ? root : NO_INSTRUCTION;
    while (next != NO_INSTRUCTION || depth > 0) {
      if (next != NO_INSTRUCTION) {
        Node *node = &nodes[next];
        node->visit = ON_PATH;
        node->next_closes_loop = node->falls_through && node[1].visit == ON_PATH;
        node->target_closes_loop =
            node->target != NO_INSTRUCTION && nodes[node->target].visit == ON_PATH;
        path[depth++] = next;
      } else {
        nodes[path[--depth]].visit = DONE;
      }
      next = depth > 0 ? unseen_successor(graph, path[depth - 1], &next_case) : NO_INSTRUCTION;
    }
  }
  graph->knows_loops = true;
}

FlowGraph *flow_graph_new(GArray *instructions, const ElfFile *file) {
  const Instruction *code = &g_array_index(instructions, Instruction, 0);
  uint32_t count = instructions->len;
  uint64_t size = code[count - 1].address - code->address + 1;
  FlowGraph *graph = g_new(FlowGraph, 1);
  *graph = (FlowGraph){.code = code,
                       .count = count,
                       .nodes = g_new(Node, count),
                       .size = size,
                       .by_offset = g_new0(uint32_t, size)};
  for (uint32_t i = 0; i < count; i++) {
    graph->nodes[i] = (Node){.target = NO_INSTRUCTION, .first_jumper = NO_INSTRUCTION};
    graph->by_offset[code[i].address - code->address] = i + 1;
  }
  find_jumps(graph);
  if (graph->indirect_jumps > 0)
    find_tables(graph, file);
  find_live_code(graph);
  return graph;
}

void flow_graph_free(FlowGraph *graph) {
  g_free(graph->nodes);
  g_free(graph->by_offset);
  g_free(graph);
}

/* Returns how many it wrote. `room` is WAYS_BESIDE_JUMPS at least. */
static uint32_t list_ways(const FlowGraph *graph, uint32_t to, Way *ways, uint32_t room) {
  const Node *nodes = graph->nodes, *node = &nodes[to];
  uint32_t count = 0;
  bool is_fallen_into = to > 0 && node[-1].falls_through;
  if (is_fallen_into)
    ways[count++] = (Way){to - 1, node[-1].next_closes_loop};
  bool has_no_other = to == 0 || (node->first_jumper == NO_INSTRUCTION && !is_fallen_into);
  if (node->is_in_table && graph->indirect_jumps == 1 && to > 0)
    ways[count++] = (Way){graph->last_indirect_jump, false};
  else if (node->is_in_table || (has_no_other && node->can_run))
    ways[count++] = (Way){FROM_ELSEWHERE, false};
  for (uint32_t from = node->first_jumper; from != NO_INSTRUCTION && count < room;
       from = nodes[from].next_jumper)
    if (!is_fallen_into || from != to - 1)
      ways[count++] = (Way){from, nodes[from].target_closes_loop};
  return count;
}

uint32_t flow_graph_single_way(const FlowGraph *graph, uint32_t instruction) {
  Way ways[WAYS_BESIDE_JUMPS];
  return list_ways(graph, instruction, ways, G_N_ELEMENTS(ways)) == 1 ? ways->from : NO_SINGLE_WAY;
}

GArray *flow_graph_ways(FlowGraph *graph, uint32_t instruction) {
  if (!graph->knows_loops)
    find_loops(graph);
  uint32_t room = WAYS_BESIDE_JUMPS;
  for (uint32_t from = graph->nodes[instruction].first_jumper; from != NO_INSTRUCTION;
       from = graph->nodes[from].next_jumper)
    room++;
  GArray *ways = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Way)), room);
  return g_array_set_size(ways, list_ways(graph, instruction, (Way *)ways->data, room));
}

bool flow_graph_may_leave_indirectly(const FlowGraph *graph) {
  return graph->indirect_jumps > graph->tables;
}
