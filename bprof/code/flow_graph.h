/* The ways by which the processor can come to each instruction of one function. */
#ifndef BPROF_CODE_FLOW_GRAPH_H
#define BPROF_CODE_FLOW_GRAPH_H

#include "elf/elf_file.h"
#include "model/instruction.h"

/* A caller, a jump from another function, or one of several indirect jumps. */
#define FROM_ELSEWHERE UINT32_MAX

typedef struct {
  uint32_t from;    /* the index of the instruction that ran before, or FROM_ELSEWHERE */
  bool closes_loop; /* it comes back to the head of a loop from inside */
} Way;

typedef struct FlowGraph FlowGraph;

/* `instructions` is from sweep_code, and `file` holds their jump tables. */
FlowGraph *flow_graph_new(GArray *instructions, const ElfFile *file);
void flow_graph_free(FlowGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlowGraph, flow_graph_free)

/* The ways to an instruction, which the graph owns. Only padding that never runs has none. */
const Way *flow_graph_ways(const FlowGraph *graph, uint32_t instruction, uint32_t *count);

/* Whether the function has more indirect jumps than its own tables explain. */
bool flow_graph_may_leave_indirectly(const FlowGraph *graph);

#endif
