/* Our own copy of libunwind, which the build embeds in the runtime. The dynamic linker knows
 * nothing of it, so it shares nothing with the program, and costs nothing until it is first used.
 */
#ifndef BMON_SIGSAFE_PRIVATE_LIBUNWIND_H
#define BMON_SIGSAFE_PRIVATE_LIBUNWIND_H

#include <stdbool.h>
#include <stdint.h>

/* Calls `work`, the only place where unw_ functions may be used. Returns false if libunwind could
 * not be set up, or `work` was cut short. The caller holds the lock, with signals blocked. */
bool with_libunwind(void (*work)(void *), void *argument);

/* Whether libunwind keeps its variables here. They lie among our code, where the file has zeros. */
bool is_libunwind_data(uintptr_t address);

#endif
