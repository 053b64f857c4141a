/* One machine instruction, as far as a profiler cares about it. */
#ifndef BPROF_MODEL_INSTRUCTION_H
#define BPROF_MODEL_INSTRUCTION_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What an instruction does. Where it does several of these, the first one counts. */
typedef enum {
  WORK_UNKNOWN, /* its bytes could not be read or decoded */
  WORK_ATOMIC,  /* a locked instruction or a fence */
  WORK_DIVIDE,  /* a division or a square root */
  WORK_MEMORY,  /* the return address that a call or return handles does not count */
  WORK_BRANCH,
  WORK_VECTOR,
  WORK_FLOAT,
  WORK_INTEGER,
  WORK_COUNT,
} Work;

/* Where the processor goes after an instruction. */
typedef enum {
  FLOW_NEXT,
  FLOW_CONDITIONAL, /* to the target or to the next one */
  FLOW_JUMP,
  FLOW_CALL,
  FLOW_RETURN,
  FLOW_SYSTEM_CALL,
  FLOW_TRAP, /* nowhere: ud2, int3, hlt */
} Flow;

/* Values of vector_bits other than a width. They are ordered so that the greatest one counts. */
enum { VECTOR_BITS_NONE = -1, VECTOR_BITS_SCALAR = 0 };

typedef struct {
  uint64_t address;
  uint64_t target; /* of a direct jump or call; else 0 */
  /* The fixed address in a memory operand, be it only computed or the base of an index; else 0. */
  uint64_t data_address;
  Work work;
  Flow flow;
  int16_t vector_bits; /* the width of its packed arithmetic, also where `work` is another */
  uint8_t length;
  bool is_padding : 1;
  /* Reaches memory through a pointer or an index, and so may cause one page fault after another. */
  bool can_fault : 1;
  bool is_repeated : 1;   /* has a rep prefix, so an interrupt can come in the middle of it */
  bool is_comparison : 1; /* sets flags so that it may fuse with a conditional jump after it */
  /* Copies, clears or rearranges vector registers, which scalar and packed code both do. */
  bool is_register_shuffle : 1;
} Instruction;

/* The index of the last instruction that starts at or before an address, or else 0. The array is
 * sorted, and each of its elements is an Instruction or begins with one. */
static inline guint instruction_index(GArray *instructions, uint64_t address) {
  size_t size = g_array_get_element_size(instructions);
  guint low = 0;
  for (guint count = instructions->len; count > 1; count -= count / 2) {
    const Instruction *middle =
        (const Instruction *)(instructions->data + (low + count / 2) * size);
    low += middle->address <= address ? count / 2 : 0;
  }
  return low;
}

#endif
