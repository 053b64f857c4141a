#include "record/outside/kernel_records.h"

/* The registers that we ask for, in the kernel's order and with DWARF's numbers. */
enum { PC = UINT8_MAX };
#ifdef __aarch64__
#define REGISTER_MASK UINT64_C(0x1ffffffff)
static const uint8_t register_numbers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                           11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                           22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PC};
#else
#define REGISTER_MASK UINT64_C(0xff01ff) /* rax rbx rcx rdx rsi rdi rbp rsp rip, and r8 to r15 */
static const uint8_t register_numbers[] = {0, 3, 2,  1,  4,  5,  6,  7, PC,
                                           8, 9, 10, 11, 12, 13, 14, 15};
#endif

void records_ask(const Plan *plan, struct perf_event_attr *attributes) {
  attributes->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                            PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
                            PERF_SAMPLE_CALLCHAIN;
  attributes->sample_regs_user = REGISTER_MASK;
  attributes->sample_stack_user = plan->copy_size;
  attributes->exclude_callchain_kernel = 1;
  attributes->sample_id_all = 1;
}

StackSample read_sample(const Plan *plan, const RecordHeader *record) {
  const uint64_t *word = (const uint64_t *)((const char *)(record + 1) + sizeof(Origin));
  StackSample sample = {.weight = *word++,
                        .is_in_kernel =
                            (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER,
                        .start = {.depth_limit = plan->depth_limit}};
  enum { MARK_AND_PC = 2 };
  size_t length = *word++;
  sample.start.chain = word + MARK_AND_PC;
  sample.start.chain_length = length > MARK_AND_PC ? length - MARK_AND_PC : 0;
  word += length;
  uint64_t abi = *word++;
  sample.has_registers = abi != PERF_SAMPLE_REGS_ABI_NONE;
  sample.is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
  for (size_t i = 0; sample.has_registers && i < G_N_ELEMENTS(register_numbers); i++)
    if (register_numbers[i] == PC)
      sample.start.registers.pc = *word++;
    else
      register_set(&sample.start.registers, register_numbers[i], *word++);
  uint64_t room = *word++;
  sample.stack = (const uint8_t *)word;
  sample.stack_size = room ? word[room / sizeof *word] : 0;
  sample.is_copy_full = room && sample.stack_size == room;
  return sample;
}
