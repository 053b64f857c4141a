/* MARK(n) is an instruction that does nothing, and that a test can find in the binary by its bytes.
 * Its true line is thus known without asking any tool. */
#ifdef __aarch64__
#define MARK_TEXT(n) "b 1f\n.word 0x6b726d00 + " #n "\n1:"
#else
#define MARK_TEXT(n) "nopl 0x6b726d00 + " #n "(%rax)"
#endif
#define MARK(n) __asm__ volatile(MARK_TEXT(n))
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
