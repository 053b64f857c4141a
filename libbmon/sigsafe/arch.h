/* What differs between processors. Each header below defines the same names:
 *
 *   REGISTER_COUNT, REGISTER_SP   DWARF numbers, which libunwind uses too
 *   REGISTER_FP, REGISTER_SPARE   the callee-saved registers that a caller's frame may hang on
 *   CODE_ALIGNMENT                of an instruction
 *   CODE_WINDOW                   how many bytes the arch_is_* functions read
 *   STUB_RULE                     how to leave a linker stub, as {cfa, return address}
 *   ARCH_READ_REGISTERS()         those of CallerRegisters in walk.h, at that very place
 *   ARCH_CALL_ON_STACK            the code of f(data, function, top), which calls on another stack
 *   arch_syscall()                returns -errno, and is no cancellation point
 *   arch_registers()              the registers of an interrupted context, and its pc
 *   arch_strip_signature()        a return address without its pointer authentication code
 *   arch_is_signal_return()       whether this code is the kernel's way out of a handler
 *   arch_signal_context()         where such a frame keeps its mcontext_t
 *   arch_is_stub()                whether this code is in a PLT entry, which may lack unwind data
 *   arch_just_called_kernel()     whether the context is returning from a system call
 *   arch_just_unblocked()         whether that call was rt_sigprocmask */
#ifndef BMON_SIGSAFE_ARCH_H
#define BMON_SIGSAFE_ARCH_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>

#if defined(__x86_64__)
#include "x86_64.h"
#elif defined(__aarch64__)
#include "aarch64.h"
#else
#error "libbmon supports x86-64 and aarch64"
#endif

/* SYS(openat, ...) makes a system call with up to six arguments. */
#define SYS(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(name, a, b, c, d, e, f, ...)                                                    \
  arch_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#endif
