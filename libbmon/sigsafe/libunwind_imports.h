/* What our copy of libunwind gets in place of libc and liblzma: nothing that allocates, waits or
 * opens a descriptor. */
#ifndef BMON_SIGSAFE_LIBUNWIND_IMPORTS_H
#define BMON_SIGSAFE_LIBUNWIND_IMPORTS_H

#include <setjmp.h>
#include <stdint.h>

/* Where libunwind ends up if it calls anything else, such as abort, or runs out of memory. */
extern jmp_buf libunwind_escape;

/* The address to bind a name to. */
uintptr_t libunwind_import(const char *name);

#endif
