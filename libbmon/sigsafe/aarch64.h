/* aarch64. See arch.h. */
#ifndef BMON_SIGSAFE_AARCH64_H
#define BMON_SIGSAFE_AARCH64_H

enum { REGISTER_SPARE = 19, REGISTER_FP = 29, REGISTER_SP = 31, REGISTER_COUNT = 32 };
enum { CODE_ALIGNMENT = 4, CODE_WINDOW = 24 };

#define STUB_RULE .cfa = {.base = REGISTER_SP}, .pc = {.base = 30}

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f) {
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d;
  register long x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = f;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0;
}

static inline uintptr_t arch_registers(const mcontext_t *context, uintptr_t *registers) {
  for (int i = 0; i < REGISTER_SP; i++)
    registers[i] = context->regs[i];
  registers[REGISTER_SP] = context->sp;
  return context->pc;
}

/* The instruction is xpaclri, which does nothing on a processor that cannot sign. */
static inline uintptr_t arch_strip_signature(uintptr_t address) {
  register uintptr_t x30 __asm__("x30") = address;
  __asm__("hint 7" : "+r"(x30));
  return x30;
}

static inline bool arch_is_signal_return(const uint8_t *code) {
  return memcmp(code, "\x68\x11\x80\xd2\x01\0\0\xd4", 8) == 0; /* mov x8, #139; svc 0 */
}

static inline uintptr_t arch_signal_context(uintptr_t sp) {
  return sp + sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext);
}

/* A stub jumps through x17, after hints (bti, autia1716) and instructions that set x16 or x17. */
static inline bool arch_is_stub(const uint8_t *code) {
  for (int i = 0; i < CODE_WINDOW; i += CODE_ALIGNMENT) {
    uint32_t word;
    memcpy(&word, code + i, sizeof word);
    if (word == 0xd61f0220) /* br x17 */
      return true;
    if ((word & 0xfffff01f) != 0xd503201f && (word & 0x1e) != 16)
      break;
  }
  return false;
}

#define ARCH_READ_REGISTERS(pc, sp, fp, spare)                                                     \
  do {                                                                                             \
    register uintptr_t a __asm__("x9"), b __asm__("x10"), c __asm__("x11"), d __asm__("x12");      \
    __asm__ volatile("adr %0, . + 4\n mov %1, sp\n mov %2, x29\n mov %3, x19"                      \
                     : "=r"(a), "=r"(b), "=r"(c), "=r"(d));                                        \
    (pc) = a, (sp) = b, (fp) = c, (spare) = d;                                                     \
  } while (0)

#define ARCH_CALL_ON_STACK                                                                         \
  ".cfi_startproc\n stp x29, x30, [sp, -16]!\n mov x29, sp\n .cfi_def_cfa x29, 16\n"               \
  ".cfi_offset x29, -16\n .cfi_offset x30, -8\n mov sp, x2\n blr x1\n mov sp, x29\n"               \
  "ldp x29, x30, [sp], 16\n .cfi_def_cfa sp, 0\n ret\n .cfi_endproc\n"

/* The page before this one need not be mapped. */
static inline bool arch_just_called_kernel(const mcontext_t *context) {
  return context->pc % 4096 != 0 &&
         memcmp((const char *)context->pc - 4, "\x01\0\0\xd4", 4) == 0; /* svc 0 */
}

static inline bool arch_just_unblocked(const mcontext_t *context) {
  return context->regs[8] == SYS_rt_sigprocmask && context->regs[0] == 0 &&
         context->regs[3] == sizeof(uint64_t) && arch_just_called_kernel(context);
}

#endif
