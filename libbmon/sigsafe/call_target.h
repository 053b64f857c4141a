/* Reads from x86-64 code where a call has led. Nothing is read that may be unmapped. */
#ifndef BMON_SIGSAFE_CALL_TARGET_H
#define BMON_SIGSAFE_CALL_TARGET_H

#include <stdint.h>

/* The target of the direct call before a return address, through any linker stub; or 0. */
uintptr_t target_of_call(uintptr_t return_address);

/* 0 where there is none to read. */
uintptr_t word_at(uintptr_t address);

const uint8_t *past_landing_mark(const uint8_t *code);

#endif
