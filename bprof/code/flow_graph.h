/* The ways by which the processor can come to each instruction of one function. */
#ifndef BPROF_CODE_FLOW_GRAPH_H
#define BPROF_CODE_FLOW_GRAPH_H

#include "elf/elf_file.h"
#include "model/instruction.h"

/* A caller, a jump from another function, or one of several indirect jumps. */
#define FROM_ELSEWHERE UINT32_MAX
/* For an instruction that has several ways, or none. */
#define NO_SINGLE_WAY (UINT32_MAX - 1)

typedef struct {
  uint32_t from;    /* the index of the instruction that ran before, or FROM_ELSEWHERE */
  bool closes_loop; /* it comes back to the head of a loop from inside */
} Way;

typedef struct FlowGraph FlowGraph;

/* `instructions` is from sweep_code, and `file` holds their jump tables. The instructions must
 * outlive the result. */
FlowGraph *flow_graph_new(GArray *instructions, const ElfFile *file);
void flow_graph_free(FlowGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlowGraph, flow_graph_free)

/* The `from` of an instruction's only way, or NO_SINGLE_WAY. */
uint32_t flow_graph_single_way(const FlowGraph *graph, uint32_t instruction);

/* A new array of all the Ways to an instruction. Only padding that never runs has none. The first
 * call searches the whole function for its loops. */
GArray *flow_graph_ways(FlowGraph *graph, uint32_t instruction);

/* Whether the function has more indirect jumps than its own tables explain. */
bool flow_graph_may_leave_indirectly(const FlowGraph *graph);

#endif
