/* The registers of one frame, some of which may be unknown. */
#ifndef BPROF_UNWIND_REGISTERS_H
#define BPROF_UNWIND_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

/* DWARF's numbers. */
#ifdef __aarch64__
enum { REGISTER_FP = 29, REGISTER_SP = 31, REGISTER_PC = 32, REGISTER_COUNT = 32 };
#else
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT = 17 };
#endif

typedef struct {
  uint64_t values[REGISTER_COUNT];
  uint32_t known; /* a bit for each */
  uint64_t pc;    /* inside the instruction that the frame is at */
} Registers;

static inline bool register_is_known(const Registers *registers, uint64_t number) {
  return number < REGISTER_COUNT && (registers->known >> number & 1);
}

static inline void register_set(Registers *registers, unsigned number, uint64_t value) {
  registers->values[number] = value;
  registers->known |= UINT32_C(1) << number;
}

static inline void register_forget(Registers *registers, unsigned number) {
  registers->known &= ~(UINT32_C(1) << number);
}

#endif
