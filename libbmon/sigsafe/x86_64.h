/* x86-64. See arch.h. */
#ifndef BMON_SIGSAFE_X86_64_H
#define BMON_SIGSAFE_X86_64_H

enum { REGISTER_SPARE = 3, REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_COUNT = 16 };
enum { CODE_ALIGNMENT = 1, CODE_WINDOW = 16 };

#define STUB_RULE .cfa = {.base = REGISTER_SP, .offset = 8}, .pc = {.base = REGISTER_SP, .load = 1}

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

static inline uintptr_t arch_registers(const mcontext_t *context, uintptr_t *registers) {
  static const uint8_t order[REGISTER_COUNT] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  for (int i = 0; i < REGISTER_COUNT; i++)
    registers[i] = context->gregs[order[i]];
  return context->gregs[REG_RIP];
}

static inline uintptr_t arch_strip_signature(uintptr_t address) {
  return address;
}

static inline bool arch_is_signal_return(const uint8_t *code) {
  return memcmp(code, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9) == 0; /* mov $15,%rax; syscall */
}

static inline uintptr_t arch_signal_context(uintptr_t sp) {
  return sp + offsetof(ucontext_t, uc_mcontext);
}

static inline bool arch_is_stub(const uint8_t *code) {
  if (memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0) /* endbr64 */
    code += 4;
  if (code[0] == 0x41 && code[1] == 0xbb) /* mov $index,%r11d */
    code += 6;
  if (code[0] == 0xf2) /* bnd */
    code++;
  return code[0] == 0xff && code[1] == 0x25; /* jmp *slot(%rip) */
}

#define ARCH_READ_REGISTERS(pc, sp, fp, spare)                                                     \
  __asm__ volatile("lea 1(%%rip), %0\n mov %%rsp, %1\n mov %%rbp, %2\n mov %%rbx, %3"              \
                   : "=&a"(pc), "=&c"(sp), "=&d"(fp), "=&S"(spare))

#define ARCH_CALL_ON_STACK                                                                         \
  ".cfi_startproc\n push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n mov %rsp, %rbp\n" \
  ".cfi_def_cfa_register %rbp\n mov %rdx, %rsp\n call *%rsi\n leave\n .cfi_def_cfa %rsp, 8\n "     \
  "ret\n .cfi_endproc\n"

/* `syscall` leaves the address of its end in rcx. */
static inline bool arch_just_called_kernel(const mcontext_t *context) {
  return context->gregs[REG_RCX] == context->gregs[REG_RIP];
}

/* The call's number is gone, so its arguments must tell. */
static inline bool arch_just_unblocked(const mcontext_t *context) {
  const greg_t *r = context->gregs;
  return arch_just_called_kernel(context) && r[REG_RAX] == 0 && r[REG_R10] == sizeof(uint64_t) &&
         ((int)r[REG_RDI] == SIG_UNBLOCK || (int)r[REG_RDI] == SIG_SETMASK);
}

#endif
