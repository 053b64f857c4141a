#include "waits.h"

#include "system.h"

static void set_result(mcontext_t *context, long result);

/* A handler of the program's that runs meanwhile ends the wait with EINTR, as it should. */
void wait_continue(ucontext_t *context, int sample_signal) {
  restore_signals(context->uc_sigmask.__val[0] | signal_bit(sample_signal));
  set_result(&context->uc_mcontext, SYS(restart_syscall));
}

#ifdef __x86_64__

/* `syscall` overwrites rcx and r11, so on both sides of it they are free to carry our marks. */
enum { SYSCALL_SIZE = 2, LONGEST_SETUP = 20, REPEATED_MARK = 0x626d6f6e };

static bool is_before_call(const mcontext_t *context) {
  return context->gregs[REG_RCX] == context->gregs[REG_RIP] + SYSCALL_SIZE;
}

static void set_result(mcontext_t *context, long result) {
  context->gregs[REG_RIP] = context->gregs[REG_RCX];
  context->gregs[REG_RAX] = result;
}

/* The result has replaced the call's number, so the code that loaded it must tell: a move from a
 * register that the call preserves, or a constant shortly before. -1 if it does not. */
static long number_of_call(const mcontext_t *context) {
  static const uint8_t registers[16] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                        REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                        REG_R12, REG_R13, REG_R14, REG_R15};
  const uint8_t *call = (const uint8_t *)context->gregs[REG_RIP] - SYSCALL_SIZE;
  if (!is_readable(call - LONGEST_SETUP) || !is_readable(call + 1) || call[0] != 0x0f ||
      call[1] != 0x05)
    return -1;
  if (call[-2] == 0x89 && (call[-1] & 0xc7) == 0xc0) /* mov %reg,%eax */
    return (int)
        context->gregs[registers[(call[-1] >> 3 & 7) + ((call[-3] & 0xf7) == 0x44 ? 8 : 0)]];
  for (const uint8_t *code = call - 5; code >= call - LONGEST_SETUP; code--) {
    if (code[0] == 0xb8 && code[3] == 0 && code[4] == 0) /* mov $number,%eax */
      return code[1] | code[2] << 8;
    if (code[3] == 0x0f && code[4] == 0x05) /* an earlier call */
      break;
  }
  return -1;
}

BrokenWait wait_broken_in(const mcontext_t *context, bool woke_it) {
  const greg_t *r = context->gregs;
  if (is_before_call(context) && r[REG_RAX] == SYS_restart_syscall)
    return WAIT_TO_CONTINUE;
  if (!arch_just_called_kernel(context) || r[REG_RAX] != -EINTR)
    return WAIT_INTACT;
  switch (number_of_call(context)) {
  case SYS_poll:
  case SYS_nanosleep:
    return WAIT_TO_CONTINUE;
  case SYS_clock_nanosleep:
    return r[REG_RSI] & TIMER_ABSTIME ? WAIT_TO_REPEAT : WAIT_TO_CONTINUE;
  case SYS_futex:
    return r[REG_R10] ? WAIT_TO_CONTINUE : WAIT_TO_REPEAT;
  case SYS_select: /* these three have written back the time that is left */
  case SYS_pselect6:
  case SYS_ppoll:
  case SYS_pause:
  case SYS_rt_sigsuspend:
  case SYS_msgrcv:
  case SYS_msgsnd:
  case SYS_io_uring_enter:
    return WAIT_TO_REPEAT;
  case SYS_epoll_wait: /* the kernel never restarts these, and a timeout would begin anew */
  case SYS_epoll_pwait:
    return woke_it && (int)r[REG_R10] < 0 ? WAIT_TO_REPEAT : WAIT_INTACT;
  default:
    return WAIT_INTACT;
  }
}

void wait_repeat(mcontext_t *context) {
  context->gregs[REG_RAX] = number_of_call(context);
  context->gregs[REG_RIP] -= SYSCALL_SIZE;
  context->gregs[REG_R11] = REPEATED_MARK;
}

void wait_leave_interrupted(mcontext_t *context) {
  if (is_before_call(context) && context->gregs[REG_R11] == REPEATED_MARK)
    set_result(context, -EINTR);
  if (arch_just_called_kernel(context) && context->gregs[REG_RAX] == -EINTR)
    context->gregs[REG_RCX] = 0;
}

#else

/* On aarch64 the result replaces the first argument, so no call can be repeated. */
enum { SYSCALL_SIZE = 4, NUMBER = 8 };

static bool is_before_restart(const mcontext_t *context) {
  return context->regs[NUMBER] == SYS_restart_syscall && is_readable((const void *)context->pc) &&
         memcmp((const void *)context->pc, "\x01\0\0\xd4", SYSCALL_SIZE) == 0; /* svc 0 */
}

static void set_result(mcontext_t *context, long result) {
  context->pc += is_before_restart(context) ? SYSCALL_SIZE : 0;
  context->regs[0] = result;
}

BrokenWait wait_broken_in(const mcontext_t *context, bool woke_it) {
  long number = (long)context->regs[NUMBER];
  bool keeps_deadline = number == SYS_clock_nanosleep || number == SYS_nanosleep ||
                        number == SYS_restart_syscall || (number == SYS_futex && context->regs[3]);
  bool failed = (long)context->regs[0] == -EINTR && arch_just_called_kernel(context);
  return is_before_restart(context) || (keeps_deadline && failed) ? WAIT_TO_CONTINUE : WAIT_INTACT;
}

void wait_repeat(mcontext_t *context) {}

void wait_leave_interrupted(mcontext_t *context) {}

#endif
