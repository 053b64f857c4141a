#include "mcount.h"

#include "bmon_losses.h"
#include "calls.h"
#include "errand.h"
#include "sigsafe/overhead.h"

/* The linker gives a section's bounds these names. */
extern const char __start_bmon_counting[] __attribute__((visibility("hidden")));
extern const char __stop_bmon_counting[] __attribute__((visibility("hidden")));

__attribute__((used)) static void *other_mcount, *other_fentry;

void mcount_forward(void *mcount, void *fentry, NoteForwarder *tell) {
  other_mcount = mcount;
  other_fentry = fentry;
  if (tell)
    tell((uintptr_t)__start_bmon_counting, (uintptr_t)__stop_bmon_counting);
}

void bmon_note_forwarder(uintptr_t start, uintptr_t end) {
  forwarding_code = (CodeRange){start, end};
}

/* It lies in the section, so that no instruction before or after the errand is the program's. */
__attribute__((used, section("bmon_counting"))) static void count_first_call(uintptr_t from,
                                                                             uintptr_t to) {
  const char *outer = errand_begin(current_thread, LOSS_COUNTING_CALLS);
  count_new_call(from, to);
  errand_end(current_thread, outer);
}

#ifdef __x86_64__
#include <sys/platform/x86.h>

/* Whether to save vector registers with xsave, and so whole. */
__attribute__((used)) static bool has_xsave;

/* cpuid is slow in a virtual machine, and libc has asked already. */
static void learn_processor(void) {
  has_xsave = CPU_FEATURE_ACTIVE(AVX);
}

_Static_assert(sizeof(CallEntry) == 32 && offsetof(CallTable, entries) == 32 &&
                   offsetof(CallEntry, counter) == 16 && CALL_HASH_FACTOR == 0x61c88647,
               "as in the assembly");

/* Both are called with the function's arguments live, and may change only r11 and the flags. mcount
 * comes after the prologue, so the function's return address is above its frame pointer. __fentry__
 * comes before, so that is just above our own. */
__asm__(".pushsection bmon_counting, \"ax\", @progbits\n"
        ".macro save register\n push \\register\n .cfi_adjust_cfa_offset 8\n .endm\n"
        ".macro restore register\n pop \\register\n .cfi_adjust_cfa_offset -8\n .endm\n"
        ".macro count_call name, from, other\n"
        "  .balign 64\n .weak \\name\n .type \\name, @function\n"
        "\\name:\n .cfi_startproc\n"
        "  cmpb $0, calls_are_counted(%rip)\n je 4f\n"
        "  save %rax\n save %rcx\n save %rdx\n"
        "  mov \\from, %rcx\n mov 24(%rsp), %rdx\n"
        "  mov call_table@gottpoff(%rip), %r11\n mov %fs:(%r11), %r11\n"
        "  test %r11, %r11\n jz 3f\n"
        "  lea (%rcx, %rdx, 2), %rax\n imul $0x61c88647, %rax\n shr $16, %rax\n"
        "1: and (%r11), %rax\n"
        "  cmp 40(%r11, %rax), %rdx\n jne 2f\n"
        "  cmp 32(%r11, %rax), %rcx\n jne 2f\n"
        "  mov 48(%r11, %rax), %rax\n incq (%rax)\n"
        "5: .cfi_remember_state\n restore %rdx\n restore %rcx\n restore %rax\n ret\n"
        "2: .cfi_restore_state\n"
        "  cmpq $0, 40(%r11, %rax)\n lea 32(%rax), %rax\n jne 1b\n"
        "3: call count_with_registers_saved\n jmp 5b\n"
        "4: .cfi_def_cfa_offset 8\n"
        "  mov \\other(%rip), %r11\n test %r11, %r11\n jz 6f\n jmp *%r11\n"
        "6: ret\n .cfi_endproc\n .size \\name, . - \\name\n"
        ".endm\n"
        "count_call mcount, 8(%rbp), other_mcount\n"
        "count_call __fentry__, 32(%rsp), other_fentry\n"
        ".weak _mcount\n .set _mcount, mcount\n"

        /* The mask 0x46 is xmm, ymm and zmm 0 to 15, which end at byte 1664 of the area. */
        ".type count_with_registers_saved, @function\n"
        "count_with_registers_saved:\n .cfi_startproc\n"
        "  save %rbp\n .cfi_offset %rbp, -16\n mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
        "  push %rdi\n push %rsi\n push %r8\n push %r9\n push %r10\n"
        "  mov %rcx, %rdi\n mov %rdx, %rsi\n"
        "  sub $1664, %rsp\n and $-64, %rsp\n"
        "  cmpb $0, has_xsave(%rip)\n je 1f\n"
        "  xor %edx, %edx\n .irp at, 512, 520, 528, 536, 544, 552, 560, 568\n mov %rdx, "
        "\\at(%rsp)\n .endr\n"
        "  mov $0x46, %eax\n xsave (%rsp)\n call count_first_call\n"
        "  xor %edx, %edx\n mov $0x46, %eax\n xrstor (%rsp)\n jmp 2f\n"
        "1: fxsave (%rsp)\n call count_first_call\n fxrstor (%rsp)\n"
        "2: lea -40(%rbp), %rsp\n pop %r10\n pop %r9\n pop %r8\n pop %rsi\n pop %rdi\n"
        "  pop %rbp\n .cfi_def_cfa %rsp, 8\n ret\n .cfi_endproc\n"
        ".size count_with_registers_saved, . - count_with_registers_saved\n"
        ".popsection\n");

#else

static void learn_processor(void) {}

/* An ordinary call. gcc passes the function's return address and clang does not, so it is read from
 * the function's frame record. A forwarded call is a tail call, and finds the same two addresses.
 */
INTERPOSED void _mcount(void);
__attribute__((section("bmon_counting"))) void _mcount(void) {
  if (!calls_are_counted) {
    if (other_mcount)
      ((void (*)(void))other_mcount)();
    return;
  }
  const uintptr_t *frame = *(const uintptr_t **)__builtin_frame_address(0);
  uintptr_t from = arch_strip_signature(frame[1]);
  uintptr_t to = arch_strip_signature((uintptr_t)__builtin_return_address(0));
  CallTable *table = call_table;
  for (uint64_t offset = call_hash(from, to); table; offset += sizeof(CallEntry)) {
    const CallEntry *entry = &table->entries[(offset & table->offset_mask) / sizeof *entry];
    if (entry->to == to && entry->from == from) {
      __atomic_fetch_add(entry->counter, 1, __ATOMIC_RELAXED); /* a handler may count too */
      return;
    }
    if (!entry->to)
      break;
  }
  count_first_call(from, to);
}

INTERPOSED void mcount(void) __attribute__((alias("_mcount")));

#endif

void mcount_prepare(void) {
  learn_processor();
  if (settings.counts_calls)
    counting_code = (CodeRange){(uintptr_t)__start_bmon_counting, (uintptr_t)__stop_bmon_counting};
}
